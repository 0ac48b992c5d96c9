import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDatabase } from '../src/embedded/database.ts';
import { readStored } from '../src/embedded/records.ts';
import { exec, type Row, sample, time, until } from './measure.ts';
import { createProject, nigariBin, stampingEngine, terraformWith } from './project.ts';

const quiet = ['-input=false', '-no-color'];

export async function firstRun(scratch: string): Promise<Row> {
  const { bare, node, nigari } = await sample({
    bare() {
      const { tofu } = createProject(scratch);
      return time(async () => {
        await tofu('init', ...quiet);
        await tofu('plan', ...quiet, '-out=plan');
        await tofu('apply', ...quiet, 'plan');
      });
    },
    node: () => time(() => exec(process.execPath, ['-e', ''], { env: {} })),
    nigari() {
      const project = createProject(scratch);
      return time(() => project.nigari('run', '-f', 'app.yaml'));
    },
  });
  const goal = `1.5 × bare init + plan + apply, plus a Node start (${node.median} ms)`;
  return { work: 'First run with auto', nigari, baseline: bare, goal, limitMs: 1.5 * bare.median + node.median };
}

export async function underUp(scratch: string): Promise<Row[]> {
  const project = createProject(scratch);
  const engine = stampingEngine(project.dir);
  await project.nigari('run', '-f', 'app.yaml', '--engine', engine.path);
  const db = openDatabase(join(project.dir, '.nigari'));
  const ledger = () => readStored(db, { namespace: 'default', name: 'app' }).ledger;
  const args = [nigariBin, 'up', '-f', 'app.yaml', '--engine', engine.path];
  const up = spawn(process.execPath, args, { cwd: project.dir, env: project.env, stdio: 'ignore' });
  const bareProject = createProject(scratch);
  await bareProject.tofu('init', ...quiet);
  await bareProject.tofu('apply', ...quiet, '-auto-approve');

  try {
    const { edit } = await sample({
      async edit(round) {
        const [plans, lastApply] = [engine.plans(), ledger().lastApply?.planId];
        const ms = await time(() => {
          project.save(`edit ${round}`);
          return until(() => engine.plans() > plans || undefined, 1);
        });
        await until(() => ledger().lastApply?.planId !== lastApply || undefined);
        return ms;
      },
    });

    // The baseline runs in the pause between two checks.
    writeFileSync(join(project.dir, 'app.yaml'), JSON.stringify(terraformWith('World', { interval: '3s' })));
    const { check, bare } = await sample({
      async check() {
        const claim = await until(() => (ledger().claim?.cause.kind === 'drift' ? ledger().claim : undefined));
        const due = (ledger().checked?.at ?? 0) + 3000;
        await until(() => ledger().claim?.id !== claim.id || undefined);
        return Date.now() - due;
      },
      bare: () =>
        time(async () => {
          await bareProject.tofu('init', ...quiet);
          await bareProject.tofu('plan', ...quiet);
        }),
    });
    return [
      {
        work: 'Drift check under up, from due to recorded',
        nigari: check,
        baseline: bare,
        goal: 'bare init + plan',
        limitMs: bare.median,
      },
      { work: 'Saved edit to engine start under up', nigari: edit, goal: '250 ms', limitMs: 250 },
    ];
  } finally {
    up.kill();
    await once(up, 'exit');
  }
}
