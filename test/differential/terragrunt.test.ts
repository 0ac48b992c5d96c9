// On a repository that already runs, nigari plans the changes that bare Terragrunt does.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { start } from '../support/cli.ts';
import { writeFiles } from '../support/files.ts';
import { engineEnv, toolBin } from '../support/tools.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';

const include = 'include "root" {\n  path   = find_in_parent_folders("root.hcl")\n  expose = true\n}\n';

const files = {
  'root.hcl': `locals { env = read_terragrunt_config(find_in_parent_folders("env.hcl")).locals }
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "\${get_parent_terragrunt_dir()}/states/\${path_relative_to_include()}/terraform.tfstate" }
}
inputs = { "env-name" = local.env.name }`,
  '.gitignore': 'states\n.terragrunt-*\n',
  'live/env.hcl': 'locals { name = "dev" }',
  'live/sizes.tfvars': 'size = 9007199254740993',
  'modules/a/main.tf': `variable "env-name" {}
variable "items" { type = list(string) }
variable "size" { default = 0 }
module "inner" {
  source = "../inner"
  items  = var.items
}
resource "terraform_data" "a" { input = [var.env-name, var.size] }
output "items" { value = var.items }`,
  'modules/inner/main.tf': 'variable "items" {}\nresource "terraform_data" "each" { for_each = toset(var.items) }',
  'live/net/terragrunt.hcl': `${include}terraform {
  source = "../../modules//a"
  extra_arguments "sizes" {
    commands           = get_terraform_commands_that_need_vars()
    required_var_files = ["\${get_terragrunt_dir()}/../sizes.tfvars"]
  }
}
inputs = { items = ["x", "y"] }`,
  'live/beside/terragrunt.hcl': `${include}dependency "net" { config_path = "../net" }\ninputs = { items = dependency.net.outputs.items }`,
  'live/beside/main.tf':
    'variable "items" { type = list(string) }\nresource "terraform_data" "each" { for_each = toset(concat(var.items, ["own"])) }',
  'catalog/unit/terragrunt.hcl': `${include}terraform { source = "\${get_repo_root()}/modules//a" }\ninputs = { items = values.items }`,
  'live/stack/terragrunt.stack.hcl':
    'unit "one" {\n  source = "../../catalog/unit"\n  path   = "one"\n  values = { items = ["s", "t"] }\n}',
};

const units = {
  'live-net': 'live/net',
  'live-beside': 'live/beside',
  'live-stack-one': 'live/stack/.terragrunt-stack/one',
};

test('units with includes, dependencies, var files and a stack', async () => {
  const world = embeddedWorld('tofu');
  // The wrapper that counts the engine's calls is a shell script, which drops TF_VAR_env-name.
  world.env.PATH = engineEnv.PATH;
  const repo = join(world.dir, 'repo');
  world.repo.commit(files);
  async function terragrunt(dir, ...args) {
    const options = { cwd: join(repo, dir), env: { ...world.env, TG_TF_PATH: join(toolBin('engines'), 'tofu') } };
    const result = await start(
      join(toolBin('terragrunt'), 'terragrunt'),
      ['--non-interactive', '--no-color', ...args],
      options,
    ).exited;
    expect(result.code, result.all).toBe(0);
    return result.stdout;
  }
  const plans = async (names) => {
    const shown = (text) => text.slice(text.indexOf('  # '), text.indexOf('\n', text.indexOf('Plan: ')));
    for (const name of names) {
      const bare = await terragrunt(units[name], 'run', '--tf-forward-stdout', '--', 'plan');
      expect(bare).toContain('Plan: ');
      expect(shown((await world.json('show', 'plan', name)).text), name).toBe(shown(bare));
    }
  };
  await terragrunt('live', 'run', '--all', '--', 'apply');
  const matching = await world.cli('run', repo, '-o', 'json');
  expect(matching.code, matching.all).toBe(0);
  expect(matching.json().items.map(({ metadata }) => metadata.name)).toEqual(Object.keys(units).sort());

  writeFiles(repo, {
    'live/beside/main.tf': files['live/beside/main.tf'].replace('own', 'other'),
    'live/stack/terragrunt.stack.hcl': files['live/stack/terragrunt.stack.hcl'].replace('"t"', '"u"'),
  });
  expect((await world.cli('run', repo, '--changed')).code).toBe(2);
  await terragrunt('live/stack', 'stack', 'generate');
  await plans(['live-beside', 'live-stack-one']);

  writeFiles(repo, { 'live/env.hcl': 'locals { name = "prod" }', 'live/sizes.tfvars': 'size = 9007199254740995' });
  await world.cli('run', repo, '--only', 'live-net');
  await plans(['live-net']);
  await world.approve('live-net', (await world.get('live-net')).status.plan.pending);
  expect((await world.cli('run', repo, '--only', 'live-net')).code).toBe(0);
  expect(await terragrunt('live/net', 'run', '--', 'plan')).toContain('No changes.');
});
