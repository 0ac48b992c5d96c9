import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import which from 'which';

export const repoRoot = fileURLToPath(new URL('../..', import.meta.url));
export const toolsDir = process.env.NIGARI_TEST_TOOLS ?? join(repoRoot, '.tools');

/** The conda-forge packages that tests run, by the folder they go into. */
const groups = {
  engines: ['opentofu=1.11', 'terraform=1.15'],
  providers: [
    '--no-deps',
    ...['random', 'local', 'external', 'archive', 'restapi', 'kubernetes'].map((name) => `terraform-provider-${name}`),
  ],
  'old-engines': ['opentofu=1.9'],
  ssh: ['openssh'],
  gnupg: ['gnupg'],
  jq: ['jq'],
  lfs: ['git-lfs'],
  kustomize: ['kustomize'],
  policy: ['opa'],
  terragrunt: ['--no-deps', 'terragrunt=1.0'],
  sops: ['go-sops', 'age'],
  linters: ['conftest', 'tflint'],
  s3: ['minio-server'],
  postgres: ['postgresql'],
  oci: ['oras'],
  cosign: ['cosign'],
  flux: ['flux'],
  actionlint: ['actionlint', 'shellcheck'],
  gitea: ['gitea=1.25'],
  kubernetes: ['kubernetes-server=1.34', 'kubernetes-client=1.34', 'etcd', 'kubernetes-helm'],
  node: ['bubblewrap', 'buildah'],
  'base-node': ['nodejs=22'],
  'base-micromamba': ['--no-deps', 'micromamba=2'],
};

/** Only `npm run test:aws` installs these, since they take more than a gigabyte. */
const awsGroups = {
  'aws-providers': ['--no-deps', 'terraform-provider-aws=6.46'],
  moto: ['moto=5', 'flask', 'flask-cors'],
};

/** The Debian packages that tests run, with the folder of the program that has the package's name. */
const debianPrograms = {
  'docker-registry': 'usr/bin',
  microsocks: 'usr/bin',
  mmdebstrap: 'usr/bin',
  netavark: 'usr/lib/podman',
  promtool: 'usr/bin',
  tinyproxy: 'usr/bin',
};
/** The package of a program that is not in the package of its own name. */
const packageNames: Record<string, string> = { tinyproxy: 'tinyproxy-bin' };
/** Where a program is on releases that give it no package of its own. */
const olderPackages: Record<string, string> = { promtool: 'prometheus' };

export const toolBin = (group: keyof typeof groups | keyof typeof awsGroups) => join(toolsDir, group, 'bin');
export const providerMirror = join(toolsDir, 'providers', 'mirror');
const cliConfig = join(toolsDir, 'providers', 'cli.tfrc');
/** Offers the AWS provider beside the others. */
export const awsCliConfig = join(toolsDir, 'aws-providers', 'cli.tfrc');

/** An environment in which both engines are on the PATH, find their providers, and call no outside host. */
export const engineEnv = {
  PATH: [...(['engines', 'lfs', 'terragrunt', 'sops'] as const).map(toolBin), process.env.PATH].join(':'),
  TF_CLI_CONFIG_FILE: cliConfig,
  CHECKPOINT_DISABLE: '1',
  AWS_EC2_METADATA_DISABLED: 'true',
};

export const installTools = () => install(groups);

export function installAwsTools() {
  const { engines, providers } = groups;
  install({ engines, providers, ...awsGroups });
}

function install(wantedGroups: Record<string, string[]>) {
  for (const [group, packages] of Object.entries(wantedGroups)) {
    const prefix = join(toolsDir, group);
    const stamp = join(prefix, '.installed');
    const wanted = [prefix, ...packages].join(' ');
    if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) continue;
    console.error(`Installing ${group} into ${prefix}`);
    rmSync(prefix, { recursive: true, force: true });
    const args = ['create', '-q', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages];
    execFileSync(condaManager(), args, { stdio: ['ignore', 2, 2] });
    if (group === 'providers') makeMirror(prefix);
    if (group === 'aws-providers') makeAwsMirror(prefix);
    writeFileSync(stamp, wanted);
  }
}

function condaManager() {
  const manager = ['micromamba', 'mamba', 'conda'].find((name) => which.sync(name, { nothrow: true }));
  if (manager) return manager;
  throw new Error(
    'The tests install real engines and servers from conda-forge. Put micromamba, mamba or conda on the PATH.',
  );
}

const registries = ['registry.terraform.io', 'registry.opentofu.org'];
const pluginsIn = (prefix: string) => join(prefix, 'plugins', 'registry.terraform.io');

function makeMirror(prefix: string) {
  for (const registry of registries) cpSync(pluginsIn(prefix), join(providerMirror, registry), { recursive: true });
  writeCliConfig(cliConfig, [providerMirror]);
}

/** The provider is too large to copy, so each engine's name for it is a hard link. */
function makeAwsMirror(prefix: string) {
  const [plugins, mirror] = [pluginsIn(prefix), join(prefix, 'mirror')];
  for (const path of readdirSync(plugins, { recursive: true, encoding: 'utf8' })) {
    if (statSync(join(plugins, path)).isDirectory()) continue;
    for (const link of registries.map((registry) => join(mirror, registry, path))) {
      mkdirSync(dirname(link), { recursive: true });
      linkSync(realpathSync(join(plugins, path)), link);
    }
  }
  writeCliConfig(awsCliConfig, [providerMirror, mirror]);
}

function writeCliConfig(file: string, mirrors: string[]) {
  const blocks = mirrors.map((path) => `  filesystem_mirror {\n    path = ${JSON.stringify(path)}\n  }\n`);
  writeFileSync(file, `disable_checkpoint = true\nprovider_installation {\n${blocks.join('')}}\n`);
}

/** The path of a program that only Debian packages. It is unpacked, not installed, so that no service starts. */
export function debianTool(name: keyof typeof debianPrograms) {
  const installed = which.sync(name, { nothrow: true });
  if (installed) return installed;
  const prefix = join(toolsDir, name);
  const program = join(prefix, debianPrograms[name], name);
  if (existsSync(program)) return program;
  if (!which.sync('apt-get', { nothrow: true })) {
    throw new Error(`The tests need ${name}, and there is no apt-get to fetch it with. Put ${name} on the PATH.`);
  }
  mkdirSync(toolsDir, { recursive: true });
  const scratch = mkdtempSync(`${prefix}-`);
  try {
    downloadDebianPackage(name, scratch);
    const archive = readdirSync(scratch).find((file) => file.endsWith('.deb'));
    execFileSync('dpkg', ['-x', `./${archive}`, 'root'], { cwd: scratch, stdio: 'pipe' });
    renameSync(join(scratch, 'root'), prefix);
  } catch (cause) {
    // Another test process may have finished first.
    if (!existsSync(program)) throw new Error(`Could not fetch ${name} with apt-get. Put it on the PATH.`, { cause });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return program;
}

function downloadDebianPackage(name: string, cwd: string) {
  const apt = (...args: string[]) => execFileSync('apt-get', ['-qq', ...args], { cwd, stdio: 'pipe' });
  function download(...options: string[]) {
    try {
      apt(...options, 'download', packageNames[name] ?? name);
    } catch (error) {
      const older = olderPackages[name];
      if (!older) throw error;
      apt(...options, 'download', older);
    }
  }
  try {
    download();
  } catch {
    // The system's package lists are missing or stale. Lists of our own need no root.
    mkdirSync(join(cwd, 'lists', 'partial'), { recursive: true });
    const own = ['-o', `Dir::State::Lists=${join(cwd, 'lists')}`, '-o', `Dir::Cache=${cwd}`];
    apt(...own, 'update');
    download(...own);
  }
}
