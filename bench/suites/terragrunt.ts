// An estate of Terragrunt units in four layers, which has been applied. Each unit reads two of the layer below.
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../../test/support/files.ts';
import { engineEnv, toolBin } from '../../test/support/tools.ts';
import { terraformSet } from '../../test/support/worlds/manifests.ts';
import { against, exec, fewRounds, medians, type Row, sample, scaled, time, until } from '../measure.ts';
import { tofuBin } from '../project.ts';
import { embeddedRig } from '../rigs/embedded.ts';
import { withRig } from '../rigs/rig.ts';

const [layers, width, parallel] = [4, Math.max(scaled(15), 2), 4];
const nameOf = (layer: number, index: number) => `l${layer}u${index % width}`;
const units = Array.from({ length: layers * width }, (_, at) => [Math.floor(at / width), at % width] as const);
const names = units.map(([layer, index]) => nameOf(layer, index));

const module = `variable "name" {}
variable "edition" {}
variable "below" {
  type = list(string)
}
resource "random_id" "id" {
  byte_length = 4
  keepers     = { name = var.name }
}
resource "random_id" "setting" {
  byte_length = 4
  keepers     = { edition = var.edition, below = join(",", var.below) }
}
output "id" {
  value = random_id.id.hex
}
`;

function unit(layer: number, index: number, edition: number): Record<string, string> {
  const below = layer ? [index, index + 1].map((at) => nameOf(layer - 1, at)) : [];
  const code = `include "root" {
  path = find_in_parent_folders("root.hcl")
}
terraform {
  source = "../../modules/unit"
}
${below.map((name) => `dependency "${name}" {\n  config_path = "../${name}"\n}`).join('\n')}
inputs = {
  name    = "${nameOf(layer, index)}"
  edition = ${edition}
  below   = [${below.map((name) => `dependency.${name}.outputs.id`).join(', ')}]
}
`;
  return { [`live/${nameOf(layer, index)}/terragrunt.hcl`]: code };
}

const unitsAt = (edition: number, some = units): Record<string, string> =>
  Object.assign({}, ...some.map(([layer, index]) => unit(layer, index, edition)));

const estate = (scratch: string) => ({
  ...unitsAt(0),
  'modules/unit/main.tf': module,
  'root.hcl': `remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${mkdtempSync(join(scratch, 'states-'))}/\${path_relative_to_include()}/terraform.tfstate" }
}
`,
});

export const terragrunt = (scratch: string): Promise<Row[]> =>
  withRig(embeddedRig(scratch), async (rig) => {
    const plain = join(scratch, 'plain');
    // Terragrunt's own provider cache makes OpenTofu crash when units are initialized at once.
    const env = { ...engineEnv, HOME: scratch, TG_TF_PATH: tofuBin, TG_NO_AUTO_PROVIDER_CACHE_DIR: 'true' };
    const options = { cwd: join(plain, 'live'), env };
    const flags = ['--all', '--non-interactive', `--parallelism=${parallel}`];
    const runAll = (command: string) =>
      exec(join(toolBin('terragrunt'), 'terragrunt'), ['run', ...flags, command], { ...options, maxBuffer: 2 ** 28 });
    const run = (...more: string[]) =>
      rig.nigari('run', '-f', 'manifests', `--engine=${rig.engine}`, `--concurrency=${parallel}`, ...more);
    const ledgerOf = (name: string) => rig.ledger(`s-live-${name}`);

    writeFiles(plain, estate(scratch));
    await runAll('apply');
    await (await rig.commit(estate(scratch)))();
    await rig.declare([terraformSet('s', { spec: { approvePlan: 'auto' } })]);
    await run();

    async function planAll(): Promise<number> {
      const before = rig.plans();
      const ms = await time(() => run('--plan-only').catch((error) => error.code === 2 || Promise.reject(error)));
      if (rig.plans() - before < names.length) throw new Error(`Only ${rig.plans() - before} units were planned.`);
      return ms;
    }
    function fresh(): Promise<number> {
      for (const name of names) rmSync(join(plain, 'live', name, '.terragrunt-cache'), { recursive: true });
      return time(() => runAll('plan'));
    }
    const same = await sample({ fresh, bare: () => time(() => runAll('plan')), nigari: planAll }, { last: fewRounds });

    const up = await rig.start(`--concurrency=${parallel}`);
    let edition = 0;
    /** The units are in three layers, and each is `apart` places further on than the one below. */
    function commitToThree(apart: number) {
      const touched = [0, 1, 2].map((layer) => [layer, layer * apart] as const);
      const isApplied = (revision: string) =>
        touched.every(([layer, index]) => ledgerOf(nameOf(layer, index)).lastApply?.revision === revision);
      function bare() {
        edition += 1;
        writeFiles(plain, unitsAt(edition, touched));
        return time(() => runAll('apply'));
      }
      async function nigari() {
        const publish = await rig.commit(unitsAt(edition, touched));
        return time(async () => {
          const revision = await publish();
          await until(() => isApplied(revision) && rig.currentAt(revision) === names.length, 50);
        });
      }
      return sample({ bare, nigari }, { last: fewRounds });
    }
    const [three, chain] = [await commitToThree(Math.floor(width / 3)), await commitToThree(0)];
    await up.stop();

    const changed = await sample(
      {
        bare(round) {
          writeFiles(plain, unitsAt(-1 - round));
          return time(() => runAll('plan'));
        },
        nigari: async (round) => (await rig.commit(unitsAt(-1 - round)))().then(planAll),
      },
      { last: fewRounds },
    );

    const all = `${names.length} Terragrunt units`;
    const [plan, apply] = ['terragrunt run --all plan', 'terragrunt run --all apply'];
    return [
      against(`${all} planned, none with changes`, same.nigari, same.bare, 0.9, plan),
      against('The same, beside Terragrunt in a fresh checkout', same.nigari, same.fresh, 0.9, plan),
      {
        ...against(`${all} planned, each with changes`, changed.nigari, changed.bare, 0.9, plan),
        profile: medians(names.map((name) => ledgerOf(name).run?.timings ?? {}).filter(({ plan }) => plan)),
      },
      against(`Commit to 3 of ${all}, until applied`, three.nigari, three.bare, 0.2, apply),
      against('The same, where each of the 3 depends on the one before', chain.nigari, chain.bare, 0.2, apply),
    ];
  });
