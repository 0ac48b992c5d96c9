import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import which from 'which';

export const repoRoot = fileURLToPath(new URL('../..', import.meta.url));
const toolsDir = process.env.NIGARI_TEST_TOOLS ?? join(repoRoot, '.tools');

/** The conda-forge packages that tests run, by the folder they go into. */
const groups = {
  engines: ['opentofu=1.11', 'terraform=1.15'],
  providers: ['--no-deps', ...['random', 'local', 'external', 'archive'].map((name) => `terraform-provider-${name}`)],
  ssh: ['openssh'],
};

export const toolBin = (group: keyof typeof groups) => join(toolsDir, group, 'bin');
export const providerMirror = join(toolsDir, 'providers', 'mirror');
const cliConfig = join(toolsDir, 'providers', 'cli.tfrc');

/** An environment in which both engines are on the PATH, find their providers, and call no outside host. */
export const engineEnv = {
  PATH: `${toolBin('engines')}:${process.env.PATH}`,
  TF_CLI_CONFIG_FILE: cliConfig,
  CHECKPOINT_DISABLE: '1',
  AWS_EC2_METADATA_DISABLED: 'true',
};

export function installTools() {
  for (const [group, packages] of Object.entries(groups)) {
    const prefix = join(toolsDir, group);
    const stamp = join(prefix, '.installed');
    const wanted = [prefix, ...packages].join(' ');
    if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) continue;
    console.error(`Installing ${group} into ${prefix}`);
    rmSync(prefix, { recursive: true, force: true });
    const args = ['create', '-q', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages];
    execFileSync(condaManager(), args, { stdio: ['ignore', 2, 2] });
    if (group === 'providers') makeMirror(prefix);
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

function makeMirror(prefix: string) {
  for (const registry of ['registry.terraform.io', 'registry.opentofu.org']) {
    cpSync(join(prefix, 'plugins', 'registry.terraform.io'), join(providerMirror, registry), { recursive: true });
  }
  const mirror = `filesystem_mirror {\n    path = ${JSON.stringify(providerMirror)}\n  }`;
  writeFileSync(cliConfig, `disable_checkpoint = true\nprovider_installation {\n  ${mirror}\n}\n`);
}
