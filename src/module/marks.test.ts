import { expect, test } from 'vitest';
import { sourceOf } from '../../test/support/source-view.ts';
import { sensitiveOutputsAt } from './sensitive-outputs.ts';

const secret = 'variable "s" { sensitive = true }\nvariable "plain" {}\n';
const valued = (value) => ({ 'm/main.tf': `${secret}output "o" { value = ${value} }\n` });
const marked = (mark) => `output "o" {\n  value = 1\n  sensitive = ${mark}\n}\n`;

test.each([
  [true, { 'm/main.tf': marked('true') }],
  [false, { 'm/main.tf': marked('false') }],
  [true, { 'm/main.tf': `${marked('true')}x = = 1\n` }],
  [true, { 'm/main.tf.json': '{"output": {"o": {"value": 1, "sensitive": true}}}' }],
  [false, { 'm/main.tf': marked('true'), 'm/a_override.tf': 'output "o" { sensitive = false }' }],
  [true, { 'm/main.tf': marked('true'), 'm/a_override.tf': 'output "o" { value = 2 }' }],
  [false, { 'm/main.tf': 'module "c" { source = "./c" }', 'm/c/main.tf': marked('true') }],
  [true, { 'm/terragrunt.hcl': 'terraform { source = "../code" }', 'code/main.tf': marked('true') }],
  [true, valued('var.s')],
  [true, valued('{ a = ["x-${var.s.key}"] }')],
  [false, valued('var.plain')],
  [false, valued('nonsensitive(var.s)')],
])('the code makes the output sensitive for certain: %s, in %j', async (isSensitive, files) => {
  expect(await sensitiveOutputsAt(sourceOf(files), 'm')).toEqual(isSensitive ? ['o'] : undefined);
});
