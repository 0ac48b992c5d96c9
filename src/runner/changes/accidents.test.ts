import { expect, test } from 'vitest';
import { checkOmittedFiles } from './accidents.ts';

const gone = { action: 'delete', reason: 'delete_because_each_key', address: 'aws_s3_object.site["img/logo.png"]' };

test.each([
  [1, {}, {}],
  [1, {}, { address: 'module.file["/.github/ci.yml"].a.b', reason: 'delete_because_no_module' }],
  [0, {}, { address: 'aws_s3_object.site["index.html"]' }],
  [0, {}, { reason: 'delete_because_no_resource_config' }],
  [0, {}, { action: 'update' }],
  [0, { destroy: true }, {}],
  [0, { defaultExclusions: false }, {}],
  [0, { defaultExclusions: undefined }, {}],
])('%i holds with %j and %j', (count, inputs, change) => {
  const changes = [{ ...gone, ...change }];
  expect(checkOmittedFiles({ defaultExclusions: true, ...inputs }, { changes })).toHaveLength(count);
});
