// Objects that have never run, in one repository.
import { rmSync } from 'node:fs';
import { packedMirror } from '../../test/support/packed-mirror.ts';
import { terraform } from '../../test/support/worlds/manifests.ts';
import { against, exec, fewRounds, forEach, medians, type Row, sample, scaled, spread, time } from '../measure.ts';
import { createProject, module, moduleNames, modulesFor, quiet } from '../project.ts';
import { embeddedRig } from '../rigs/embedded.ts';

const names = moduleNames(0, scaled(200));
const parallel = 4;

async function fleetOf(scratch: string, code: string, spec: object) {
  const rig = await embeddedRig(scratch);
  await (await rig.commit(modulesFor(names, (name) => `# ${name}${code}`)))();
  await rig.declare(names.map((name) => terraform(name, spec)));
  return rig;
}

const runArgs = ['run', '-f', 'manifests', '--concurrency', String(parallel)];

export async function firstSync(scratch: string): Promise<Row[]> {
  const phases: Record<string, number>[] = [];
  const { bare, nigari } = await sample(
    {
      bare() {
        const projects = names.map(() => createProject(scratch));
        return time(() => forEach(projects, parallel, (project) => project.initPlanApply()));
      },
      async nigari() {
        const rig = await fleetOf(scratch, module, { approvePlan: 'auto' });
        const ms = await time(() => rig.nigari(...runArgs));
        phases.push(...names.map((name) => rig.ledger(name).run?.timings ?? {}));
        return ms;
      },
    },
    { first: 1, last: fewRounds },
  );
  const row = against(`First sync of ${names.length} objects`, nigari, bare, 1.15, `the engine, ${parallel} at a time`);
  return [{ ...row, profile: medians(phases) }];
}

async function copiesIn(dir: string): Promise<number> {
  const { stdout } = await exec('find', [dir, '-type', 'f', '-name', 'terraform-provider-random*']);
  return stdout.split('\n').length - 1;
}

export async function providers(scratch: string): Promise<Row[]> {
  const code = '\nresource "random_id" "id" {\n  byte_length = 4\n}\n';
  const TF_CLI_CONFIG_FILE = packedMirror(scratch, 'random');
  let bare = 0;
  await forEach(names, parallel, async () => {
    const project = createProject(scratch, code);
    Object.assign(project.env, { TF_CLI_CONFIG_FILE });
    await project.tofu('init', ...quiet);
    const copies = await copiesIn(project.dir);
    bare += copies;
    rmSync(project.dir, { recursive: true });
  });

  const rig = await fleetOf(scratch, code, {});
  Object.assign(rig.env, { TF_CLI_CONFIG_FILE });
  await rig.nigari(...runArgs).catch(() => 'plans wait for approval');
  const unplanned = names.filter((name) => !rig.ledger(name).run?.plan);
  if (unplanned.length) throw new Error(`No plan was made for ${unplanned}.`);
  const work = `Copies of a provider that ${names.length} objects use, after ${parallel} init at a time`;
  return [
    { work, unit: 'count', nigari: spread([await copiesIn(rig.dir)]), baseline: spread([bare]), goal: '1', limit: 1 },
  ];
}
