import { readDetails } from '../../../embedded/client.ts';
import { formatFinding } from '../../../manifest/findings.ts';
import { nameFromKey } from '../../../model/objects.ts';
import { exitCodeOf } from '../../../plan/status/classify.ts';
import { UserError } from '../../../support/errors.ts';
import { onCluster } from '../../options.ts';
import { note } from '../../output/print.ts';
import { noteLeftOut, printSummary } from '../../output/resources.ts';
import { stopRequested } from '../../signals.ts';
import { type ControlOptions, noObjects, openSession, requireNamed } from './session.ts';
import type { Outcome } from './summary.ts';

type Options = ControlOptions & { changed?: boolean; summary?: string };

export async function run(given: Options, ...dirs: string[]): Promise<number> {
  const options = { ...given, dirs };
  async function work(): Promise<Outcome> {
    const outcome = await runOnce(options);
    printSummary(options, outcome.resources);
    if (options.only || options.selector) noteLeftOut(outcome.resources);
    return outcome;
  }
  if (options.summary === undefined) return (await work()).exitCode;
  const { withSummary } = await import('./summary.ts');
  return (await withSummary(options.summary, options, work)).exitCode;
}

async function runOnce(options: Options): Promise<Outcome> {
  if (onCluster(options) && options.planStore !== undefined)
    throw new UserError('--plan-store is for a data folder. A cluster keeps its waiting plans itself.');
  if (onCluster(options) && options.planOnly)
    throw new UserError('--plan-only is for a data folder. On a cluster the controller applies: set spec.planOnly.');
  if (onCluster(options)) return (await import('./on-cluster.ts')).runOnCluster(options);
  const interrupted = stopRequested().then(() => true);
  const { db, session, reporter, newDataFolder } = await openSession(options, options.changed ? 'changed' : 'all');
  async function checkAll(): Promise<void> {
    if (session.leftToUp.length) {
      if (options.planOnly) throw new UserError('--plan-only cannot hold while an `up` looks after these objects.');
      if (options.planStore) note('warning: --plan-store is not used for the objects that a running `up` looks after.');
      const { checkThroughUp } = await import('./through-up.ts');
      await checkThroughUp(options, session.leftToUp, interrupted);
      session.sweep();
    }
    await session.settled();
  }
  const stoppedEarly = await Promise.race([checkAll(), interrupted]).catch(async (error: unknown) => {
    await session.stop();
    throw error;
  });
  const setErrors = session.sets.reports().flatMap(({ errors }) => errors);
  if (stoppedEarly) note('Stopping. A running apply finishes first.');
  await session.stop();

  const { namespace } = options;
  const inNamespace = (id = '') => !id || !namespace || nameFromKey(id.replace(/^\w+\//, '')).namespace === namespace;
  const faults = reporter.findings().filter(({ severity, object }) => severity === 'error' && inNamespace(object));
  const invalid = setErrors.length + faults.length > 0;
  const all = [...session.leftToUp, ...session.objects()].flatMap((name) => readDetails(db, name) ?? []);
  if (!invalid && !stoppedEarly)
    requireNamed(
      options,
      all.map(({ object }) => object),
    );
  if (!all.length && !invalid) throw noObjects(options);
  const resources = all.map(({ resource }) => resource);
  const errors = [
    ...setErrors,
    ...faults.map((fault) => formatFinding(fault)),
    ...reporter.unfinished(),
    ...(stoppedEarly ? ['The run was interrupted.'] : []),
  ];
  return { resources, errors, newDataFolder, exitCode: errors.length ? 1 : exitCodeOf(resources) };
}
