import { readDetails } from '../../../embedded/client.ts';
import { keyOf, nameFromKey } from '../../../model/objects.ts';
import { UserError } from '../../../support/errors.ts';
import { onCluster } from '../../options.ts';
import { note } from '../../output/print.ts';
import { printSummary } from '../../output/resources.ts';
import { stopRequested } from '../../signals.ts';
import { type ControlOptions, openSession } from './session.ts';

export async function run(options: ControlOptions & { changed?: boolean }): Promise<number> {
  if (onCluster(options)) return (await import('./on-cluster.ts')).runOnCluster(options);
  const interrupted = stopRequested().then(() => true);
  const { db, session, reporter } = await openSession(options, options.changed ? 'changed' : 'all');
  async function checkAll(): Promise<void> {
    if (session.leftToUp.length) {
      await (await import('./through-up.ts')).checkThroughUp(
        options,
        db,
        session.leftToUp,
        reporter.standings,
        interrupted,
      );
      session.sweep();
    }
    await session.settled();
  }
  const stoppedEarly = await Promise.race([checkAll(), interrupted]).catch(async (error: unknown) => {
    await session.stop();
    throw error;
  });
  if (stoppedEarly) note('Stopping. A running apply finishes first.');
  await session.stop();

  const { namespace } = options;
  const inNamespace = (id = '') => !id || !namespace || nameFromKey(id.replace(/^\w+\//, '')).namespace === namespace;
  const invalid = reporter.findings().some(({ severity, object }) => severity === 'error' && inNamespace(object));
  const all = [...session.leftToUp, ...session.objects()].flatMap((name) => readDetails(db, name) ?? []);
  if (!all.length && !invalid) {
    throw new UserError(
      `There is no Terraform object in ${options.file.join(', ')}${namespace ? ` for namespace ${namespace}` : ''}.`,
    );
  }
  printSummary(
    options,
    all.map(({ resource }) => resource),
  );

  const standings = all.map(({ object }) => reporter.standings.get(keyOf(object)));
  if (invalid || stoppedEarly || standings.includes('failing')) return 1;
  return standings.includes('waiting') ? 2 : 0;
}
