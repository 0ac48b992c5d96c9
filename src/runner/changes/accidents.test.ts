import { expect, test } from 'vitest';
import { omissions } from '../../source/flux/exclusions.ts';
import { checkOmittedFiles } from './accidents.ts';

const gone = { action: 'delete', reason: 'delete_because_each_key', address: 'aws_s3_object.site["img/logo.png"]' };

test.each([
  [1, {}, {}],
  [1, {}, { address: 'module.file["/.github/ci.yml"].a.b', reason: 'delete_because_no_module' }],
  [0, {}, { address: 'aws_s3_object.site["index.html"]' }],
  [0, {}, { reason: 'delete_because_no_resource_config' }],
  [0, {}, { action: 'update' }],
  [0, { destroy: true }, {}],
  [0, { omissions: omissions.ownPatterns }, {}],
  [0, { omissions: undefined }, {}],
])('%i holds with %j and %j', (count, inputs, change) => {
  const context = { job: { inputs: { omissions: omissions.defaults, ...inputs } }, holds: new Set(), redact: String };
  checkOmittedFiles(context, { changes: [{ ...gone, ...change }] });
  expect(context.holds.size).toBe(count);
});
