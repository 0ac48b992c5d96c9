import { describeGiven } from '../../../manifest/paths.ts';
import { isNamedBy } from '../../../model/selection.ts';
import { configPlaces } from '../../../pull-requests/settings/config.ts';
import { keepHeapSmall } from '../../../support/process/heap.ts';
import { onCluster } from '../../options.ts';
import { stopRequested } from '../../signals.ts';
import { type ControlOptions, type Opened, openSession, type ServeOptions } from './session.ts';

export async function up(given: ControlOptions & ServeOptions, ...dirs: string[]): Promise<void> {
  const options = { ...given, dirs };
  if (onCluster(options)) return (await import('./on-cluster.ts')).upOnCluster(options);
  keepHeapSmall();
  const stop = stopRequested();
  const opened = await openSession(options, 'forever');
  const { session, reporter } = opened;
  const server = await serve(options, opened).catch(async (error: unknown) => {
    await session.stop();
    throw error;
  });
  await Promise.race([session.sets.settled(), stop]);
  for (const name of options.only ?? [])
    if (!session.objects().some((object) => isNamedBy(name, object)))
      reporter.onNote(`warning: --only ${name}: there is no such object yet.`);
  reporter.onNote(`Watching ${describeGiven(options)}. Terraform objects: ${session.objects().length}. Ctrl-C stops.`);
  await stop;
  reporter.onNote('Stopping. A running apply finishes first.');
  server?.close();
  await session.stop();
}

/** Plans pull requests, and starts the HTTP server if there is to be one. */
async function serve(options: ServeOptions, opened: Opened) {
  const namespaces = [process.env.RUNTIME_NAMESPACE, 'flux-system', 'default'];
  await opened.app.planPullRequests({
    configPlaces: configPlaces(options.branchPlannerConfig, namespaces),
    covers: opened.session.manages,
  });
  return options.listen && (await import('./console.ts')).serveConsole(options.listen, options, opened);
}
