// `nigari up` on a data folder, with a Git repository on the same machine.

import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { openHome } from '../../src/embedded/home.ts';
import { rememberCommand } from '../../src/embedded/manifests/commands.ts';
import { syncManifests } from '../../src/embedded/manifests/sync.ts';
import { createRunnerPool } from '../../src/embedded/runners/pool.ts';
import { openDatabase } from '../../src/embedded/store/database.ts';
import { writeControl } from '../../src/embedded/store/objects.ts';
import { readStored } from '../../src/embedded/store/records.ts';
import { keyOf } from '../../src/model/objects.ts';
import { writeFiles } from '../../test/support/files.ts';
import { gitRepository } from '../../test/support/worlds/manifests.ts';
import { exec } from '../measure.ts';
import { type Running, startNigari } from '../processes.ts';
import { countFetches, countPlans, createProject, nigariBin } from '../project.ts';
import { inDefault, type Manifest, type Rig, type RigOptions } from './rig.ts';

export async function embeddedRig(scratch: string, { cliConfig }: RigOptions = {}) {
  const project = createProject(scratch);
  if (cliConfig) project.env.TF_CLI_CONFIG_FILE = cliConfig;
  const { dir } = project;
  const [plans, fetches] = [countPlans(dir), countFetches(dir)];
  const env = { ...project.env, PATH: `${dirname(plans.path)}:${project.env.PATH}` };
  const [repo, manifests] = [join(dir, 'repo'), join(dir, 'manifests')];
  for (const folder of [repo, manifests]) mkdirSync(folder);
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com'];
  const git = async (...args: string[]) => (await exec('git', [...identity, ...args], { cwd: repo })).stdout.trim();
  await git('init', '--quiet', '--initial-branch=draft');
  const db = openDatabase(join(dir, '.nigari'));
  const declared = new Map<string, Manifest>();
  const started: Running[] = [];

  const rig = {
    title: 'embedded',
    dir,
    db,
    nigari: project.nigari,
    engine: plans.path,
    env: project.env,
    async declare(objects) {
      for (const object of objects)
        declared.set(`${object.metadata.namespace ?? 'default'}/${object.metadata.name}`, object);
      const namespaces = new Set([...declared.values()].map(({ metadata }) => metadata.namespace ?? 'default'));
      const sources = [...namespaces].map((namespace) => gitRepository(pathToFileURL(repo).href, {}, { namespace }));
      const documents = [...sources, ...declared.values()].map((object) => JSON.stringify(object));
      writeFileSync(join(dir, 'draft'), documents.join('\n---\n'));
      renameSync(join(dir, 'draft'), join(manifests, 'all.yaml'));
    },
    async commit(files) {
      writeFiles(repo, files);
      await git('add', '--all');
      await git('commit', '--quiet', '--allow-empty', '--message', 'Change modules');
      const commit = await git('rev-parse', 'HEAD');
      return () => git('update-ref', 'refs/heads/main', commit).then(() => `main@sha1:${commit}`);
    },
    async start(...flags) {
      const up = startNigari(['up', '-f', manifests, '--engine', plans.path, ...flags], dir, env);
      started.push(up);
      await up.prints('Watching');
      return up;
    },
    requestCheck: async (name) => writeControl(db, inDefault(name), 'reconcile', String(Date.now())),
    ledger: (name) => readStored(db, inDefault(name)).ledger,
    currentAt: (revision) =>
      db.all(
        `SELECT 1 FROM views WHERE instr(body, ?) AND NOT instr(body, '"Progressing"')`,
        `"lastAttemptedRevision":"${revision}"`,
      ).length,
    plans: plans.count,
    fetches: fetches.count,
    storedBytes: async () =>
      Number.parseInt((await exec('du', ['-sb', db.dir]).catch((partial) => partial)).stdout, 10),
    backendBlock: () => '',
    async open() {
      rememberCommand(db, { paths: [manifests] }, { engine: plans.path, passEnv: [], crossNamespace: false });
      syncManifests(db);
      return openHome(db, { manages: () => true, fetch: 'once', pool: createRunnerPool(nigariBin) });
    },
    copierOf: async (original) => async (copy, ledger, edit) => {
      const keys = [keyOf(copy), keyOf(original)];
      db.transaction(() => {
        db.run('INSERT INTO blobs SELECT ?, hash, content FROM blobs WHERE key = ?', ...keys);
        db.run('INSERT INTO logs SELECT ?, job, offset, text FROM logs WHERE key = ?', ...keys);
      });
      const state = readFileSync(join(db.dir, 'state', keyOf(original), 'terraform.tfstate'), 'utf8');
      writeFiles(join(db.dir, 'state', keyOf(copy)), { 'terraform.tfstate': edit(state) });
      return ledger;
    },
    async close() {
      for (const up of started) await up.stop();
    },
  } satisfies Rig & Record<string, unknown>;
  return rig;
}
