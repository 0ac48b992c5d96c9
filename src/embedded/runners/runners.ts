import type { Job } from '../../model/job.ts';
import { idOf, keyOf, type ObjectName } from '../../model/objects.ts';
import type { Runners } from '../../reconcile/ports.ts';
import { identify, pidOf } from '../../support/process/identity.ts';
import type { Database } from '../store/database.ts';
import { inspectJob } from '../store/jobs.ts';
import { engineSetting, passedEnv } from './engine-setting.ts';
import type { Assignment, Report, Runner, RunnerPool } from './pool.ts';

interface Options {
  pool: RunnerPool;
  /** Whether to have a runner ready at all times. */
  keepWarm: boolean;
  /** Replaces the `--engine` that the object was loaded with. */
  engine?: string;
  notify(id: string): void;
  onLog(object: ObjectName, line: string): void;
  onNote(line: string): void;
}

/** Runners as child processes. */
export function createRunners(db: Database, options: Options) {
  const { pool, notify } = options;
  const working = new Map<Runner, Job>();
  /** Running jobs that no child of this process will report on, by id, with their objects. */
  const followed = new Map<string, string>();
  const interrupted = new Set<string>();
  /** Jobs that have ended, and whose runners wait for room to write the result. */
  const stalled = new Set<string>();
  function start(runner: Runner, job: Job): void {
    const { child } = runner;
    const end = () => {
      child.off('message', onReport).off('exit', end);
      working.delete(runner);
      stalled.delete(job.id);
      pool.giveBack(runner, () => options.keepWarm && pool.warm());
      notify(idOf('Terraform', job.object));
    };
    const onReport = (report: Report) => {
      if (report.type === 'done') end();
      else if (report.type === 'stalled') {
        stalled.add(job.id);
        options.onNote(
          `error: ${keyOf(job.object)}: the result of its ${job.kind} is recorded once that can be written. ${report.message}`,
        );
        notify(idOf('Terraform', job.object));
      } else for (const line of report.text.split('\n').slice(0, -1)) options.onLog(job.object, line);
    };
    working.set(runner, job);
    child.on('message', onReport).on('exit', end);
    const assignment: Assignment = { dataDir: db.dir, job, env: passedEnv(db, job.object) };
    child.send(assignment);
  }

  const runners: Runners = {
    setting: (object, wanted) => engineSetting(db, options, object, wanted),
    defaultBackend: (_object, module) =>
      module.backend ? { kind: 'module', type: module.backend } : { kind: 'local' },

    async prepare(object, job) {
      const runner = pool.take(object.namespace);
      const identity = identify(runner.child.pid ?? 0);
      if (!identity) throw new Error('A runner process could not be started.');
      try {
        db.run('INSERT INTO jobs (id, key, runner) VALUES (?, ?, ?)', job.id, keyOf(object), identity);
      } catch (error) {
        pool.giveBack(runner, () => {});
        throw error;
      }
      return {
        // A transaction that fails is rolled back, so nothing names the job.
        release: () => pool.giveBack(runner, () => {}),
        start: async () => start(runner, job),
        async discard() {
          pool.giveBack(runner, () => {});
          db.run('DELETE FROM jobs WHERE id = ?', job.id);
        },
      };
    },

    async inspect(object, claim) {
      const state = inspectJob(db, claim.id);
      const reports = [...working.values()].some(({ id }) => id === claim.id);
      if (state.state === 'running' && !reports) followed.set(claim.id, idOf('Terraform', object));
      // Nobody will read an orphaned plan. An orphaned apply is left to finish and save its state.
      if (state.orphan && claim.kind === 'plan' && !interrupted.has(state.orphan)) {
        interrupted.add(state.orphan);
        process.kill(pidOf(state.orphan), 'SIGINT');
      }
      return state.state === 'running' && stalled.has(claim.id) ? { ...state, stalled: true } : state;
    },

    async cancel(_object, claim) {
      // A runner polls its row for the cancellation. If the runner is dead, the process that marks the row signals the
      // engine.
      const first = db.run('UPDATE jobs SET cancelled = 1 WHERE id = ? AND NOT cancelled', claim.id);
      const { orphan } = inspectJob(db, claim.id);
      if (first && orphan && claim.kind !== 'plan') process.kill(pidOf(orphan), 'SIGINT');
    },
  };

  return {
    runners,
    /** Notices the end of runners and engines that are not this process's children. */
    poll(): void {
      for (const [job, id] of followed) {
        if (inspectJob(db, job).state === 'running') continue;
        followed.delete(job);
        notify(id);
      }
    },
    interruptPlans(): void {
      for (const [{ child }, job] of working) if (job.kind === 'plan') child.kill('SIGTERM');
    },
    /** Leaves running jobs to finish and record their results on their own. */
    stop(): void {
      pool.close();
      for (const runner of working.keys()) pool.dismiss(runner);
    },
  };
}
