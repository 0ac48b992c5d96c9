import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../../test/support/files.ts';
import { engineEnv } from '../../../test/support/tools.ts';
import { hclString } from '../cli/backend.ts';
import { parseDiagnostics } from './diagnostics.ts';
import { readPlanJson } from './plan-json.ts';
import { readState } from './state.ts';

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
  const { expected } = readPlanJson(run('show', '-json', 'plan'));
  run('apply', 'plan');
  const state = readState(readFileSync(join(dir, 'terraform.tfstate'), 'utf8'));
  expect(JSON.parse(state.outputs.keys.value)).toEqual(keys);
  expect(expected).toHaveLength(keys.length + 40);
  expect(expected.filter((address) => !state.holds(address))).toEqual([]);
  expect(['terraform_data.each', 'terraform_data.each["absent"]'].some(state.holds)).toBe(false);
});

test('errors are read with their place, whatever their words and wrapping', () => {
  const words = fc.array(fc.stringMatching(/^[a-z]{3,9}$/), { minLength: 1, maxLength: 6 });
  const error = fc.record({ summary: words, detail: words, line: fc.integer({ min: 1, max: 999 }) });
  fc.assert(
    fc.property(fc.array(error), (errors) => {
      const text = errors.map(
        ({ summary, detail, line }) =>
          `\nWarning: skipped\n\nError: ${summary.join(' ')}\n\n  with a.b,\n  on ../m/x.tf line ${line}, in resource:\n   ${line}: code\n\n${detail.join('\n')}\n`,
      );
      expect(parseDiagnostics(text.join(''))).toEqual(
        errors.map(({ summary, detail, line }) => ({
          summary: summary.join(' '),
          detail: detail.join(' '),
          file: '../m/x.tf',
          line,
          address: 'a.b',
        })),
      );
    }),
  );
});

test("a plan's digest follows its changes, and not their order or its time", () => {
  const change = fc.record({
    address: fc.string(),
    change: fc.record({ actions: fc.constantFrom(['create'], ['delete', 'create']), after: fc.nat() }),
  });
  const digest = (resource_changes, timestamp) => readPlanJson(JSON.stringify({ resource_changes, timestamp })).digest;
  fc.assert(
    fc.property(fc.array(change, { minLength: 1 }), (changes) => {
      const idle = { address: 'idle', change: { actions: ['no-op'] } };
      expect(digest([...changes.toReversed(), idle], 1)).toBe(digest(changes, 2));
      expect(digest([{ ...changes[0], change: { ...changes[0].change, after: -1 } }, ...changes.slice(1)])).not.toBe(
        digest(changes),
      );
    }),
  );
});
