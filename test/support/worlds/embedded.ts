import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { readDetails } from '../../../src/embedded/client.ts';
import { hasDatabase, openDatabase } from '../../../src/embedded/store/database.ts';
import { canonicalJson } from '../../../src/support/json.ts';
import { packedMirror } from '../packed-mirror.ts';
import { gitRepository } from './manifests.ts';
import { baseWorld } from './world.ts';

export function embeddedWorld(engine = 'tofu') {
  const world = baseWorld(engine, (dir) => ['--data', join(dir, 'data'), '--engine', engine]);
  const data = join(world.dir, 'data');
  const manifests = join(world.dir, 'manifests');
  const declared = new Map();
  let db;
  mkdirSync(manifests);

  return Object.assign(world, {
    data,
    manifests,
    db: () => (db ??= openDatabase(data)),
    /** Creates or replaces objects, each in a file of its own. */
    async declare(...objects) {
      for (const object of objects) {
        const name = [object.kind, object.metadata.namespace, object.metadata.name].filter(Boolean).join('-');
        declared.set(name, object);
        writeFileSync(join(world.dir, 'saving'), stringify(object));
        renameSync(join(world.dir, 'saving'), join(manifests, `${name}.yaml`));
      }
    },
    /** Takes a Terraform object's manifest away, and waits until that has been seen. */
    async undeclare(name) {
      declared.delete(`Terraform-${name}`);
      rmSync(join(manifests, `Terraform-${name}.yaml`));
      await world.until(name, 'ManifestMissing');
    },
    undeclareSet: async (name) => rmSync(join(manifests, `TerraformSet-${name}.yaml`)),
    /** Commits the files, and declares the source if this is its first commit. */
    async commit(files) {
      const commit = world.repo.commit(files);
      if (!declared.has('GitRepository-repo')) await world.source();
      return commit;
    },
    source: (spec = {}) => world.declare(gitRepository(world.repo.url, spec)),
    async get(name, namespace = 'default') {
      return hasDatabase(data) ? readDetails(world.db(), { namespace, name })?.resource : undefined;
    },
    isCurrent(resource) {
      const { suspend: _declared, ...wanted } = declared.get(`Terraform-${resource?.metadata.name}`)?.spec ?? {};
      const { suspend: _actual, ...actual } = resource?.spec ?? {};
      return !Object.keys(wanted).length || canonicalJson(wanted) === canonicalJson(actual);
    },
    up: async (...args) => world.start('up', '-f', manifests, ...args),
    run: (...args) => world.cli('run', '-f', manifests, ...args),
    workDir: (name) => join(data, 'work', 'default', name),
    loseWorkDir: async (name) => rmSync(world.workDir(name), { recursive: true }),
    killRunner: async (pid) => process.kill(pid, 'SIGKILL'),
    async usePackedProvider(type) {
      world.env.TF_CLI_CONFIG_FILE = packedMirror(world.dir, type);
    },
    async state(name) {
      const file = join(data, 'state', 'default', name, 'terraform.tfstate');
      return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
    },
    async dropPlan(name) {
      const { hash } = readDetails(world.db(), { namespace: 'default', name }).ledger.run.plan.file;
      world.db().run('DELETE FROM blobs WHERE hash = ?', hash);
      world.db().announce(`Terraform/default/${name}`);
    },
  });
}
