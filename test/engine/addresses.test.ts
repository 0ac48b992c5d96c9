import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hclString } from '../../src/engine/cli/backend.ts';
import { readPlanJson } from '../../src/engine/formats/plan-json.ts';
import { readState } from '../../src/engine/formats/state.ts';
import { tempDir, writeFiles } from '../support/files.ts';
import { engineEnv } from '../support/tools.ts';

test.each(['tofu', 'terraform'])('any text survives as an HCL string and as a key in an address (%s)', (engine) => {
  const unit = fc.constantFrom(...'a$%{}"\\\n\t].[é😀\u200b\u{e0001}');
  const keys = [...new Set(fc.sample(fc.string({ unit, minLength: 1 }), 150))];
  const dir = tempDir();
  writeFiles(dir, {
    'main.tf': `locals { keys = [${keys.map(hclString).join(', ')}] }
resource "terraform_data" "each" { for_each = toset(local.keys) }
module "m" {
  source   = "./m"
  for_each = toset(slice(local.keys, 0, 20))
}
output "keys" { value = local.keys }`,
    'm/main.tf': 'resource "terraform_data" "one" {}\nresource "terraform_data" "counted" { count = 1 }\n',
  });
  const run = (...args) => execFileSync(engine, args, { cwd: dir, env: engineEnv, encoding: 'utf8' });
  run('init');
  run('plan', '-out=plan');
  const { expected } = readPlanJson(Buffer.from(run('show', '-json', 'plan')));
  run('apply', 'plan');
  const state = readState(readFileSync(join(dir, 'terraform.tfstate'), 'utf8'));
  expect(JSON.parse(state.outputs.keys.value)).toEqual(keys);
  expect(expected).toHaveLength(keys.length + 40);
  expect(expected.filter((address) => !state.holds(address))).toEqual([]);
  expect(['terraform_data.each', 'terraform_data.each["absent"]'].some(state.holds)).toBe(false);
});
