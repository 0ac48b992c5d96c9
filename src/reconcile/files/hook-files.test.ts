import { expect, test } from 'vitest';
import { link, sourceOf } from '../../../test/support/source-view.ts';
import { filesOfHooks } from './hook-files.ts';

const view = sourceOf({
  'app/main.tf': '',
  'policy/deny.rego': '',
  'scripts/check.sh': '#!/bin/sh\n# ./unused.sh\n. "$(dirname "$0")/lib.sh"\n',
  'scripts/lib.sh': '. ./check.sh',
  'scripts/unused.sh': '',
  'my scripts/a.sh': '',
  tool: link('policy/deny.rego'),
});

test.each([
  [['tflint'], []],
  [['conftest', 'test', '--policy=../policy/'], ['policy']],
  [['../scripts/check.sh'], ['scripts/check.sh', 'scripts/lib.sh']],
  [['sh', '-c', 'true && ../scripts/unused.sh > out'], ['scripts/unused.sh']],
  [['../my scripts/a.sh'], ['my scripts/a.sh']],
  [['../tool'], ['policy/deny.rego']],
  [['cat', '../../outside', '..', '.'], []],
])('%j', (command, paths) => expect(filesOfHooks(view, 'app', [{ command }])).toEqual(paths));
