import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bestVersion } from '../../engine/install/choice.ts';
import { Failure } from '../../model/problem.ts';
import { emptyLedger } from '../../model/records/ledger.ts';
import { viewOf } from '../../source/tree.ts';
import { wantedEngine, wasMigrated } from './version-file.ts';

const sourceOf = (files) =>
  viewOf(new Map(Object.keys(files).map((path) => [path, { kind: 'file', hash: path }])), (path) =>
    Buffer.from(files[path]),
  );
const releases = ['0.15.5', '1.1.9', '1.5.0', '1.5.7', '1.9.8', '1.10.5', '1.11.0-rc1', '2.0.0'];

async function versionFor(line, required = '>= 1.5, != 1.5.0, < 2') {
  const code = `# required_version = "0.1"\nterraform {\n  required_version = "${required}"\n}\n`;
  const { wanted } = await wantedEngine({}, sourceOf({ '.terraform-version': line, 'a/main.tf': code }), 'a', false);
  return wanted.version ?? bestVersion(wanted.choice, releases);
}

test.each([
  ['\ufeffv1.5.7 # pinned\r\n\r\n', '1.5.7'],
  ['1.1', '1.1.9'],
  ['1', '1.10.5'],
  ['1.11', undefined],
  ['latest', '2.0.0'],
  ['latest:^1.5', '1.5.7'],
  ['latest:^1\\.[0-9]\\+\\.', '1.10.5'],
  ['latest:rc', '1.11.0-rc1'],
  ['min-required', '1.5.7'],
  ['latest-allowed', '1.10.5'],
])('%j stands for %s', async (line, version) => {
  expect(await versionFor(line)).toBe(version);
});

test.each([
  ['~> 1.5.0', '1.5.7'],
  ['~> 1.5', '1.10.5'],
  ['<= 1.9.8', '1.9.8'],
  ['1.5', '1.5.0'],
])('the latest that %s allows is %s', async (required, version) => {
  expect(await versionFor('latest-allowed', required)).toBe(version);
});

test('any other text is refused with the name of its file', async () => {
  await expect(versionFor('latest:(')).rejects.toThrow('.terraform-version must have a regular expression');
  await expect(versionFor('min-required', '')).rejects.toThrow('the module has no required_version');
  await fc.assert(
    fc.asyncProperty(fc.constantFrom('', 'latest:', '1.'), fc.string({ minLength: 1 }), async (start, rest) => {
      const view = sourceOf({ '.opentofu-version': start + rest });
      const result = await wantedEngine({}, view, '', false).catch((error) => error);
      if (result instanceof Error)
        expect([result instanceof Failure, result.message.split(' ')[0]]).toEqual([true, '.opentofu-version']);
      else expect(['tofu', undefined]).toContain(result.wanted.name);
    }),
  );
});

test("a migrated object follows a version file only once its spec names the file's engine", async () => {
  const view = sourceOf({ '.terraform-version': '1.5.7' });
  expect(await wantedEngine({}, view, 'a', true)).toEqual({
    wanted: { migrated: true },
    warnings: [expect.stringContaining('.terraform-version is ignored')],
  });
  expect((await wantedEngine({ engine: 'terraform' }, view, 'a', true)).wanted.version).toBe('1.5.7');
  expect((await wantedEngine({}, sourceOf({ '.terraform-version': '?' }), '', true)).wanted).toEqual({
    migrated: true,
  });
});

test("a ledger without an engine is tofu-controller's only if its last apply was", () => {
  const after = (planId) => wasMigrated({ ...emptyLedger, lastApply: { planId } });
  expect([after('plan-main-0123456789'), after('plan-main-0123456789abcdef'), wasMigrated(emptyLedger)]).toEqual([
    true,
    false,
    false,
  ]);
});
