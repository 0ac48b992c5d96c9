// Takes runs through their states, with the real engine on the uploaded files.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { engineEnv } from '../tools.ts';

export const isWaiting = ({ status }) => status === 'planned' || status === 'planned_and_saved';

/** Plan-only runs, and saved plans until they are confirmed, neither wait for the workspace's lock nor take it. */
export function advance(cloud) {
  for (const run of cloud.runs) {
    const { workspace, attributes, id } = run;
    if (workspace.lockedBy === id && !['planning', 'planned', 'confirmed', 'applying'].includes(run.status)) {
      workspace.lockedBy = undefined;
    }
    const aside = run.status === 'pending' && (attributes['plan-only'] || attributes['save-plan']);
    if (!['pending', 'confirmed'].includes(run.status) || (!aside && (workspace.lockedBy ?? id) !== id)) continue;
    if (!aside) workspace.lockedBy = id;
    void (run.status === 'pending' ? plan : apply)(cloud, run).then(() => advance(cloud));
  }
}

export function cancel(run) {
  run.cancelled = true;
  if (run.status === 'confirmed') run.status = 'canceled';
  run.child?.kill('SIGINT');
}

async function engine(cloud, run, args, phase?) {
  if (run.cancelled) return { code: 1 };
  const env = { ...engineEnv, HOME: cloud.dir };
  run.child = spawn(cloud.engine, args, { cwd: run.cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  let text = '';
  for (const stream of [run.child.stdout, run.child.stderr]) {
    stream.setEncoding('utf8').on('data', (chunk) => {
      text += chunk;
      if (phase) phase.log += chunk;
    });
  }
  const [code] = await once(run.child, 'close');
  return { code, text };
}

function unpack(cloud, run) {
  const root = join(cloud.dir, run.id);
  mkdirSync(root, { recursive: true });
  execFileSync('tar', ['-xzf', '-', '-C', root], { input: run.version.files });
  run.cwd = join(root, run.workspace.attributes['working-directory'] ?? '');
  run.stateFile = join(cloud.dir, `${run.id}.tfstate`);
  if (run.workspace.states.length) writeFileSync(run.stateFile, run.workspace.states.at(-1));
  const backend = { terraform: { backend: { local: { path: run.stateFile } } } };
  writeFileSync(join(run.cwd, 'zzz_backend_override.tf.json'), JSON.stringify(backend));
  const variables = (run.attributes.variables ?? []).map(({ key, value }) => `${key} = ${value}\n`);
  writeFileSync(join(run.cwd, 'run.tfvars'), variables.join(''));
}

const structured = (run) => (run.workspace.attributes['structured-run-output-enabled'] ? ['-json'] : []);

function begin(phase) {
  Object.assign(phase, {
    status: 'running',
    log: '\u0002Terraform\non linux_amd64\nInitializing plugins and modules...\n',
  });
}

function end(run, phase, ok, status) {
  phase.log += '\u0003';
  const failed = run.cancelled ? 'canceled' : 'errored';
  [phase.status, run.status] = ok ? ['finished', status] : [failed, failed];
}

async function plan(cloud, run) {
  const { attributes } = run;
  run.status = 'planning';
  begin(run.plan);
  unpack(cloud, run);
  const args = [
    ...['plan', '-input=false', '-detailed-exitcode', '-out=run.tfplan', '-var-file=run.tfvars', ...structured(run)],
    ...(attributes['is-destroy'] ? ['-destroy'] : []),
    ...(attributes['target-addrs'] ?? []).map((address) => `-target=${address}`),
    ...(attributes['replace-addrs'] ?? []).map((address) => `-replace=${address}`),
  ];
  const init = await engine(cloud, run, ['init', '-input=false']);
  if (init.code !== 0) run.plan.log += init.text ?? '';
  const { code } = init.code === 0 ? await engine(cloud, run, args, run.plan) : { code: 1 };
  const ok = code === 0 || code === 2;
  if (ok) run.plan.json = (await engine(cloud, run, ['show', '-json', 'run.tfplan'])).text;
  if (ok && structured(run).length) {
    const schemas = JSON.parse((await engine(cloud, run, ['providers', 'schema', '-json'])).text);
    const content = JSON.parse(run.plan.json);
    const versions = { plan_format_version: content.format_version, provider_format_version: schemas.format_version };
    run.plan.rendering = JSON.stringify({ ...content, ...versions, provider_schemas: schemas.provider_schemas });
  }
  run.hasChanges = code === 2;
  const waiting = attributes['save-plan'] ? 'planned_and_saved' : attributes['auto-apply'] ? 'confirmed' : 'planned';
  end(
    run,
    run.plan,
    ok && !run.cancelled,
    run.hasChanges && !attributes['plan-only'] ? waiting : 'planned_and_finished',
  );
}

async function apply(cloud, run) {
  run.status = 'applying';
  begin(run.apply);
  const { code } = await engine(cloud, run, ['apply', '-input=false', ...structured(run), 'run.tfplan'], run.apply);
  const state = existsSync(run.stateFile) && readFileSync(run.stateFile, 'utf8');
  if (state && state !== run.workspace.states.at(-1)) run.workspace.store(state);
  end(run, run.apply, code === 0, 'applied');
}
