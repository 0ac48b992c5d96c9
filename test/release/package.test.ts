import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { start } from '../support/cli.ts';
import { tempDir, writeFiles } from '../support/files.ts';
import { gitRepo } from '../support/git/git.ts';
import { engineEnv, repoRoot, toolBin } from '../support/tools.ts';
import { greeting, secret, terraform } from '../support/worlds/manifests.ts';
import { outputsIn, runStep } from './pipelines.ts';

const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_|^NODE_ENV$/.test(name))),
  ...engineEnv,
  PATH: [toolBin('kubernetes'), toolBin('actionlint'), engineEnv.PATH].join(':'),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
};

async function succeed(cwd, command, ...args) {
  const result = await start(command, args, { cwd, env }).exited;
  expect(result.code, result.all).toBe(0);
  return result.stdout;
}

function freshClone(dir) {
  const clone = gitRepo(join(dir, 'clone'));
  const files = execFileSync('git', ['ls-files', '-coz', '--exclude-standard'], { cwd: repoRoot, encoding: 'utf8' });
  for (const file of files.split('\0').filter((name) => name && existsSync(join(repoRoot, name)))) {
    cpSync(join(repoRoot, file), join(clone.dir, file));
  }
  clone.commit({});
  return clone;
}

test('a fresh clone starts, and both its packed and its Git form install a working nigari', async () => {
  const dir = tempDir();
  const clone = freshClone(dir);
  const tour = await succeed(clone.dir, 'npm', 'start');
  expect(tour).toMatch(/will be created.*greeting = "Hello, World!".*Approved rollout-.*postgres:.*What to try next/s);
  const packed = (await succeed(clone.dir, 'npm', 'pack', '--silent', '--pack-destination', dir))
    .trim()
    .split('\n')
    .at(-1);

  for (const [name, source] of Object.entries({ packed: join(dir, packed), git: `git+${clone.url}` })) {
    const user = join(dir, name);
    mkdirSync(user);
    writeFiles(user, { 'package.json': '{}' });
    await succeed(user, 'npm', 'install', source);
    const output = await succeed(user, 'node_modules/.bin/nigari', 'run', '-f', 'node_modules/nigari/examples/hello');
    expect(output).toContain('TerraformAppliedSucceed');
  }
}, 400_000);

test('actionlint finds nothing in the workflows, nor shellcheck in the action', async () => {
  const workflows = readdirSync(join(repoRoot, '.github/workflows')).map((name) => `.github/workflows/${name}`);
  expect(await succeed(repoRoot, 'actionlint', ...workflows, 'examples/ci/github.yml')).toBe('');
  expect(await succeed(repoRoot, 'shellcheck', 'scripts/action/install.sh', 'scripts/action/run.sh')).toBe('');
});

test('the action installs from a checkout, and a release is made there while an up goes on working', async () => {
  const [dir, temp, user] = [tempDir(), tempDir(), tempDir()];
  const { dir: cwd } = freshClone(dir);
  const github = {
    GITHUB_ACTION_PATH: cwd,
    GITHUB_PATH: join(temp, 'path'),
    GITHUB_OUTPUT: join(temp, 'output'),
    GITHUB_REPOSITORY: 'Example/nigari',
    GITHUB_SERVER_URL: 'https://github.example.com',
    RUNNER_TEMP: temp,
  };
  const step = (script, tag?) => runStep(script, { cwd, env: { ...env, ...github, GITHUB_REF_NAME: tag } });
  const fileIn = (...path) => readFileSync(join(...path), 'utf8');
  const installed = await step(parse(fileIn(cwd, 'action.yml')).runs.steps[0].run);
  expect(installed.code, installed.all).toBe(0);

  writeFiles(user, { 'app/main.tf': greeting(), 'manifests/none.yaml': stringify(secret('none', {})) });
  const nigari = join(fileIn(github.GITHUB_PATH).trim(), 'nigari');
  const up = start(nigari, ['up', '-f', 'manifests', '--listen', '127.0.0.1:0'], { cwd: user, env });
  await expect.poll(() => up.output.all).toContain('http://127.0.0.1:');

  // The build after this one would delete the build that `up` runs from, if nothing used it.
  appendFileSync(join(cwd, 'web/login/login.html'), '<!-- second -->');
  await succeed(cwd, 'npm', 'run', 'build');
  appendFileSync(join(cwd, 'src/embedded/runners/main.ts'), 'not code');
  expect((await step('npm run build')).code).toBe(1);
  writeFiles(cwd, { 'src/embedded/runners/main.ts': 'process.exit(1);' });
  const { run } = parse(fileIn(cwd, '.github/workflows/release.yml')).jobs.release.steps.find(
    ({ id }) => id === 'pack',
  );
  expect(await step(run, 'v9.9.9')).toMatchObject({ code: 1, stderr: expect.stringContaining('The tag is v9.9.9') });
  const packed = await step(run, `v${manifest.version}`);
  expect(packed.code, packed.all).toBe(0);

  const objects = ['a', 'b'].map((namespace) =>
    terraform('app', { sourceRef: undefined, path: '../app', approvePlan: 'auto' }, { namespace }),
  );
  writeFiles(user, { 'manifests/app.json': JSON.stringify(objects) });
  await expect.poll(() => up.output.all.match(/Applied successfully/g)).toHaveLength(2);
  const page = await fetch(/http:\/\/127.0.0.1:\d+/.exec(up.output.all)[0], { headers: { accept: 'text/html' } });
  expect(await page.text()).toMatch(/<\/html>\s*$/);

  const { image, version } = outputsIn(github.GITHUB_OUTPUT);
  const release = join(temp, 'release');
  expect((await succeed(release, 'sha256sum', '-c', 'SHA256SUMS')).match(/: OK/g)).toHaveLength(4);
  expect(await succeed(release, 'helm', 'template', `nigari-chart-${version}.tgz`)).toContain(
    `ghcr.io/example/nigari:${version}`,
  );
  expect(await succeed(user, nigari, 'install', '--export')).toContain(`${image}:${version}`);

  await succeed(release, 'tar', '-xf', `nigari-${version}.tgz`);
  const dist = join(release, 'package/dist');
  expect(readdirSync(dist).filter((name) => /^build-|^\./.test(name))).toHaveLength(1);
  const { components } = JSON.parse(fileIn(dist, 'sbom.cdx.json'));
  const notices = fileIn(dist, 'THIRD_PARTY_NOTICES.txt');
  for (const { name, version } of components) expect(notices).toContain(`\n${name} ${version} (`);
  // One of each way into dist/: a program, a library, a library's own, the console, and a copied file.
  const names = ['commander', 'undici', 'js-yaml', 'preact', '@tree-sitter-grammars/tree-sitter-hcl'];
  expect(components.map(({ name }) => name)).toEqual(expect.arrayContaining(names));
  for (const name of names) expect(notices).toContain(fileIn(cwd, 'node_modules', name, 'LICENSE').trim());
}, 400_000);
