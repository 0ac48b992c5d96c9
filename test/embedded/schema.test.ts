import { expect, test } from 'vitest';
import committed from '../../schemas/terraform.schema.json' with { type: 'json' };
import { startNigari } from '../support/cli.ts';

test('`nigari schema` prints the schema file', async () => {
  const printed = await startNigari(['schema'], { env: { KUBECONFIG: '/dev/null' } }).exited;
  expect(printed.json()).toEqual(committed);
});
