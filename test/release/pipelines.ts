// Runs the jobs of the CI recipes. The scripts are the real ones; what the services do around them is written here from
// their documentation: a new checkout for each job, variables, outputs and artifacts.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { nigariBin, start } from '../support/cli.ts';
import { tempDir, writeFiles } from '../support/files.ts';
import { isolatedGitEnv } from '../support/git/git.ts';
import { engineEnv, repoRoot } from '../support/tools.ts';

const read = (...path) => readFileSync(join(...path), 'utf8');
const planKey = 'a secret of the pipeline';

/** A machine that has nothing from an earlier job. */
function machine(repo) {
  const dir = tempDir();
  const workspace = join(dir, 'workspace');
  execFileSync('git', ['clone', '-q', repo.url, workspace], { env: isolatedGitEnv });
  return { dir, workspace, env: { ...engineEnv, HOME: dir, CI: 'true' } };
}

function withNigari(repo) {
  const { dir, workspace, env } = machine(repo);
  symlinkSync(nigariBin, join(dir, 'nigari'));
  return { workspace, env: { ...env, PATH: `${dir}:${env.PATH}`, NIGARI_PLAN_KEY: planKey } };
}

function copyPresent(paths, from, to) {
  for (const path of paths)
    if (existsSync(join(from, path))) cpSync(join(from, path), join(to, path), { recursive: true });
}

export const outputsIn = (file) =>
  Object.fromEntries([...read(file).matchAll(/^(.+?)=(.*)$/gm)].map(([, name, value]) => [name, value]));

/** The expressions in these files are paths into a context, compared with strings and joined with &&. */
const evaluate = (expression, context) =>
  expression.split('&&').reduce((soFar, term) => {
    const [, path, operator, literal] = /^\s*(\S+)(?: ([=!]=) '(.*)')?\s*$/.exec(term);
    const value = path.split('.').reduce((parent, key) => parent?.[key], context) ?? '';
    return soFar && (operator ? (value === literal) === (operator === '==') : value);
  }, true);

export const fill = (values = {}, context = {}) =>
  Object.fromEntries(
    Object.entries(values).map(([name, text]) => [
      name,
      String(text).replace(/\$\{\{(.*?)}}/g, (_, expression) => evaluate(expression, context)),
    ]),
  );

export const runStep = (script, options) => start('bash', ['-eo', 'pipefail', '-c', script], options).exited;

async function runAction(given, repo, artifacts) {
  const action = parse(read(repoRoot, 'action.yml'));
  const { dir, workspace, env } = machine(repo);
  const defaults = Object.entries(action.inputs).map(([name, input]) => [name, input.default ?? '']);
  const context = { inputs: { ...Object.fromEntries(defaults), ...given }, runner: { temp: dir }, steps: {} };
  const files = {
    GITHUB_OUTPUT: join(dir, 'output'),
    GITHUB_PATH: join(dir, 'path'),
    GITHUB_STEP_SUMMARY: join(dir, 'summary'),
  };
  writeFiles(dir, { output: '', path: '', summary: '' });
  let result;
  for (const step of action.runs.steps) {
    if (step.if && !evaluate(step.if, context)) continue;
    const { name, path } = fill(step.with, context);
    if (step.uses?.startsWith('actions/upload-artifact@')) cpSync(path, join(artifacts, name), { recursive: true });
    else if (step.uses) cpSync(join(artifacts, name), path, { recursive: true });
    else {
      const PATH = [...read(files.GITHUB_PATH).split('\n').filter(Boolean), env.PATH].join(':');
      result = await runStep(step.run, {
        cwd: join(workspace, fill({ dir: step['working-directory'] ?? '.' }, context).dir),
        env: { ...env, ...files, PATH, GITHUB_ACTION_PATH: repoRoot, RUNNER_TEMP: dir, ...fill(step.env, context) },
      });
      if (result.code) break;
      context.steps[step.id] = { outputs: outputsIn(files.GITHUB_OUTPUT) };
    }
  }
  const outputs = fill({ rollout: action.outputs.rollout.value }, context);
  return { ...result, outputs, workspace, summary: read(files.GITHUB_STEP_SUMMARY) };
}

export function github(repo, inputs = {}) {
  const { jobs } = parse(read(repoRoot, 'examples/ci/github.yml'));
  const [artifacts, context] = [tempDir(), { secrets: { NIGARI_PLAN_KEY: planKey }, needs: {} }];
  return async (name) => {
    const job = jobs[name];
    if (job.if && !evaluate(job.if, context)) return { code: 0, skipped: true };
    const step = job.steps.find(({ uses }) => uses.includes('/nigari@'));
    const result = await runAction({ ...fill(step.with, context), ...inputs }, repo, artifacts);
    context.needs[name] = { outputs: fill(job.outputs, { steps: { [step.id]: result } }) };
    return result;
  };
}

const summaryIn = (workspace, name) => {
  const file = join(workspace, '.nigari', `${name}.md`);
  return existsSync(file) ? read(file) : undefined;
};

export function gitlab(repo) {
  const { variables, ...jobs } = parse(read(repoRoot, 'examples/ci/gitlab-ci.yml'));
  const artifacts = tempDir();
  return async (name) => {
    const { script, needs = [], artifacts: kept } = jobs[name];
    const { workspace, env } = withNigari(repo);
    for (const earlier of needs) cpSync(join(artifacts, earlier), workspace, { recursive: true });
    // The runner unpacks artifacts as root, into folders that the image's user may write in, but not change.
    const unpacked = needs.length ? [join(workspace, '.nigari')] : [];
    for (const dir of unpacked) chmodSync(dir, 0o777);
    const result = await runStep(script.join('\n'), { cwd: workspace, env: { ...env, ...variables } });
    for (const dir of unpacked) expect(statSync(dir).mode & 0o777, `the mode of ${dir}`).toBe(0o777);
    rmSync(join(artifacts, name), { recursive: true, force: true });
    mkdirSync(join(artifacts, name));
    copyPresent(kept.paths, workspace, join(artifacts, name));
    return { ...result, summary: summaryIn(workspace, name) };
  };
}

export function jenkins(repo) {
  const [, ...stages] = read(repoRoot, 'examples/ci/Jenkinsfile').split(/stage\('\w+'\)/);
  const stash = tempDir();
  return async (name) => {
    const stage = stages[['plan', 'apply'].indexOf(name)];
    if (stage.includes("rollout != ''") && !read(stash, '.nigari/rollout').trim()) return { code: 0, skipped: true };
    const { workspace, env } = withNigari(repo);
    if (stage.includes('unstash')) cpSync(stash, workspace, { recursive: true });
    const result = await start('sh', ['-e', '-c', /sh '''(.*?)'''/s.exec(stage)[1]], { cwd: workspace, env }).exited;
    const stashed = /includes: '(.*)'/.exec(stage)?.[1].replaceAll('/**', '').split(', ') ?? [];
    copyPresent(stashed, workspace, stash);
    return { ...result, summary: summaryIn(workspace, name) };
  };
}
