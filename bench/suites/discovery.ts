// A repository of 500 folders and no manifests.
import { join } from 'node:path';
import { writeFiles } from '../../test/support/files.ts';
import { terraformSet } from '../../test/support/worlds/manifests.ts';
import { counted, fewRounds, type Row, sample, scaled, spread, time, until } from '../measure.ts';
import { createProject, moduleNames, modulesFor, smallModule } from '../project.ts';
import { embeddedRig } from '../rigs/embedded.ts';
import { withRig } from '../rigs/rig.ts';

const names = moduleNames(0, scaled(500));

/** Each reads the state of the first. */
const rootModule = (name: string) => `terraform {
  backend "s3" {
    bucket = "states"
    key    = "${name}"
  }
}
data "terraform_remote_state" "first" {
  backend = "s3"
  config  = { bucket = "states", key = "${names[0]}" }
}
module "shared" {
  source = "../../modules/shared"
  note   = data.terraform_remote_state.first.outputs.note
}
${smallModule(name)}`;

const unit = (name: string) => `include "root" { path = find_in_parent_folders("root.hcl") }
terraform { source = "../../modules/shared" }
dependency "first" { config_path = "../${names[0]}" }
inputs = { name = "${name}", note = dependency.first.outputs.note }
`;

const sharedFiles = {
  'modules/shared/main.tf': smallModule('shared'),
  'root.hcl': 'remote_state {\n  backend = "s3"\n  config = { bucket = "states", key = path_relative_to_include() }\n}',
};

async function listing(scratch: string, what: string, file: string, code: (name: string) => string): Promise<Row> {
  const project = createProject(scratch);
  const files = Object.fromEntries(names.map((name) => [`live/${name}/${file}`, code(name)]));
  writeFiles(join(project.dir, 'repo'), { ...sharedFiles, ...files });
  const { nigari } = await sample({
    nigari: () =>
      time(async () => {
        const { items } = JSON.parse((await project.nigari('discover', 'repo', '-o', 'json')).stdout);
        if (items.length !== names.length) throw new Error(`${items.length} folders were found.`);
      }),
  });
  return { work: `\`discover\` on ${names.length} ${what}`, unit: 'ms', nigari, goal: '3 s', limit: 3000 };
}

const commitToSet = (scratch: string): Promise<Row[]> =>
  withRig(embeddedRig(scratch), async (rig) => {
    const first = await (await rig.commit(modulesFor(names)))();
    await rig.declare([terraformSet('s')]);
    await rig.start();
    await until(() => rig.currentAt(first) === names.length, 500);
    const plans: number[] = [];
    async function commit(round: number): Promise<number> {
      const before = rig.plans();
      const revision = await (await rig.commit({ 'm0/main.tf': smallModule('m0', round) }))();
      const ms = await time(async () => {
        await rig.requestCheck('s-m0');
        await until(() => rig.currentAt(revision) === names.length, 50);
      });
      plans.push(rig.plans() - before);
      return ms;
    }
    const { nigari } = await sample({ nigari: commit }, { first: 1, last: fewRounds });
    const work = `Commit to 1 of a set's ${names.length} folders, until all statuses are current`;
    return [{ work, unit: 'ms', nigari, goal: '' }, counted('Plans for that commit', spread(plans), 1)];
  });

export const discovery = async (scratch: string): Promise<Row[]> => [
  await listing(scratch, 'root modules', 'main.tf', rootModule),
  await listing(scratch, 'Terragrunt units', 'terragrunt.hcl', unit),
  ...(await commitToSet(scratch)),
];
