import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { stringify } from 'yaml';
import { readDetails } from '../../src/embedded/client.ts';
import { hasDatabase, openDatabase } from '../../src/embedded/database.ts';
import { canonicalJson } from '../../src/model/json.ts';
import { writeFiles } from './folders.ts';
import { gitRepository } from './manifests.ts';
import { providerMirror } from './tools.ts';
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
    /** Serves a provider as a zip, as a registry does, so that the engine has to unpack a copy of it. */
    async usePackedProvider(type) {
      const unpacked = join(providerMirror, 'registry.terraform.io/hashicorp', type);
      const [binary] = readdirSync(unpacked, { recursive: true }).filter((path) =>
        path.includes('terraform-provider-'),
      );
      const [version, platform, name] = binary.split('/');
      const zip = zipSync(
        { [name]: [readFileSync(join(unpacked, binary)), { os: 3, attrs: 0o100755 << 16 }] },
        { level: 0 },
      );
      const file = `hashicorp/${type}/terraform-provider-${type}_${version}_${platform}.zip`;
      writeFiles(world.dir, {
        [`packed/registry.terraform.io/${file}`]: zip,
        [`packed/registry.opentofu.org/${file}`]: zip,
        'packed.tfrc': `provider_installation {\n  filesystem_mirror {\n    path = "${world.dir}/packed"\n  }\n}\n`,
      });
      world.env.TF_CLI_CONFIG_FILE = join(world.dir, 'packed.tfrc');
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
