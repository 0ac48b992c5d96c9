// What a job may expect of any driver. Terraform Cloud is a mock, whose remote runs use the real engine.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openDriver } from '../../src/engine/drivers.ts';
import { EngineError } from '../../src/engine/formats/diagnostics.ts';
import { isStalePlan } from '../../src/engine/formats/faults.ts';
import { readPlanJson } from '../../src/engine/formats/plan-json.ts';
import { withVersion } from '../../src/engine/formats/state.ts';
import { locateEngine } from '../../src/engine/install/locate.ts';
import { jobOptionsOf } from '../../src/model/spec.ts';
import { cloudServer } from '../support/cloud/server.ts';
import { tempDir, writeFiles } from '../support/files.ts';
import { engineEnv } from '../support/tools.ts';

const code = `variable "subject" { type = string }
resource "terraform_data" "a" { input = var.subject }
resource "terraform_data" "b" {}
output "subject" { value = var.subject }
`;

const onCloud = (mode) => async (dir, engine) => {
  const { hostname, organization, token, caFile } = await cloudServer({ dir, engine }, { mode });
  const backend = { kind: 'cloud', hostname, organization, token, workspaces: { name: 'app' } };
  return { backend, env: { SSL_CERT_FILE: caFile }, secrets: [token] };
};

/** A new driver adds a row. */
const drivers = [
  ['the local CLI', 'tofu', async () => ({ backend: { kind: 'local' }, env: {}, secrets: [] })],
  [
    'Terragrunt',
    'tofu',
    async () => ({ backend: { kind: 'local' }, env: {}, secrets: [], terragrunt: { recorded: [] } }),
  ],
  ['Terraform Cloud with local execution', 'tofu', onCloud('local')],
  ['Terraform Cloud with remote execution', 'terraform', onCloud('remote')],
];

/** Each call of `open` stands for a new job in the same working folder. */
async function folderFor(name, prepare) {
  const dir = tempDir();
  const { backend, env, secrets, terragrunt } = await prepare(dir, name);
  const engine = await locateEngine(name, { env: engineEnv, cacheDir: join(dir, 'cache') });
  const names = ['workDir', 'privateDir', 'stateDir', 'providersDir'];
  const folders = Object.fromEntries(names.map((folder) => [folder, join(dir, folder)]));
  mkdirSync(folders.privateDir);
  writeFiles(folders.workDir, { 'app/main.tf': code, 'app/terragrunt.hcl': '' });
  const masked = new Set();

  let driver = null;
  onTestFinished(() => driver?.close?.());

  async function open(variables, more = {}) {
    await driver?.close?.();
    const inputs = { dir: 'app', engine, backend, initKey: 'key', workspace: 'default', destroy: false, env: {} };
    driver = openDriver({
      command: 'plan',
      object: { namespace: 'default', name: 'app' },
      inputs: { ...inputs, ...more, terragrunt, variables: JSON.stringify(variables) },
      options: jobOptionsOf({}),
      preview: false,
      folders,
      processSettings: { env: { ...engineEnv, ...env, HOME: dir }, signal: new AbortController().signal, onStart() {} },
      log() {},
      addSecrets: (more) => more.map((secret) => masked.add(secret)),
      timed: (_phase, work) => work(),
      place: (file, content) => writeFileSync(file, content),
    });
    await driver.prepare();
    return driver;
  }
  return { open, folders, secrets, masked };
}

const forApproval = { purpose: 'approval', idKey: 'key', replacesStale: false };

/** It returns whether the driver reported a change, and what it threw. */
async function apply(driver, plan) {
  const result = { changed: false };
  writeFileSync(driver.files.plan, plan.file);
  const watch = { onLine() {}, onChange: () => Object.assign(result, { changed: true }) };
  await driver.apply({ ...plan, id: 'plan-main-0' }, watch).catch((error) => Object.assign(result, { error }));
  return result;
}

test.each(drivers)('%s keeps the contract', async (_title, engine, prepare) => {
  const { open, folders, secrets, masked } = await folderFor(engine, prepare);

  // `init` runs once for the same inputs, and the driver says where its files are.
  const planner = await open({ subject: 'Earth' });
  expect(await planner.init({})).toBe(true);
  expect(await planner.init({})).toBe(false);
  expect(planner.files.module.replace(/\/\.terragrunt-cache\/.*/, '')).toBe(join(folders.workDir, 'app'));
  expect(planner.installed()).toMatchObject({ versions: {}, modules: {} });

  // A plan changes nothing, and can be read as text and as JSON.
  const plan = await planner.plan(forApproval);
  expect(plan).toMatchObject({ changes: true, state: { empty: true } });
  expect(String(plan.text)).toContain('terraform_data.a will be created');
  expect(readPlanJson(await planner.show()).expected).toEqual(['terraform_data.a', 'terraform_data.b']);
  expect([...masked]).toEqual(secrets);

  // Another driver applies the saved plan.
  let driver = await open({ subject: 'Earth' });
  expect(await apply(driver, plan)).toEqual({ changed: true });
  const applied = await driver.state.read();
  expect(applied.outputs.subject.value).toBe('"Earth"');
  expect(existsSync(driver.files.unsavedState)).toBe(false);
  expect(JSON.parse(await driver.state.decrypt(await driver.state.encrypt(applied))).lineage).toBe(applied.lineage);

  // A plan names the state that it was made against, and is refused once that has changed.
  driver = await open({ subject: 'Moon' });
  const update = await driver.plan(forApproval);
  expect(update.state).toMatchObject({ lineage: applied.lineage, serial: applied.serial });
  await driver.state.remove(['terraform_data.b']);
  const refused = await apply(driver, update);
  expect(refused.changed).toBe(false);
  expect(isStalePlan(refused.error)).toBe(true);
  const reduced = await driver.state.read();
  expect([...reduced.ids.keys()]).toEqual(['terraform_data.a']);

  // State that is written is what the next plan finds.
  await driver.state.write(withVersion(String(applied.text), { ...applied, serial: reduced.serial + 1 }));
  expect((await (await open({ subject: 'Earth' })).plan({ purpose: 'preview' })).changes).toBe(false);

  // A plan keeps to its targets, and replaces what it is asked to.
  driver = await open({ subject: 'Moon' }, { targets: ['terraform_data.b'], replace: ['terraform_data.b'] });
  await driver.plan({ purpose: 'preview' });
  const resources = readPlanJson(await driver.show()).changes.filter(({ action }) => action !== 'output');
  expect(resources).toMatchObject([{ address: 'terraform_data.b', action: 'replace' }]);

  // The engine's errors come as diagnostics.
  const failure = await (await open({ subject: ['a list'] })).plan({ purpose: 'preview' }).catch((error) => error);
  expect(failure).toBeInstanceOf(EngineError);
  expect(failure.diagnostics.map(({ summary }) => summary)).toContain('Invalid value for input variable');
});
