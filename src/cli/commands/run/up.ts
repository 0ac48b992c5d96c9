import { keepHeapSmall } from '../../../support/process.ts';
import { onCluster } from '../../options.ts';
import { stopRequested } from '../../signals.ts';
import { type ControlOptions, openSession, type ServeOptions } from './session.ts';

export async function up(options: ControlOptions & ServeOptions): Promise<void> {
  if (onCluster(options)) return (await import('./on-cluster.ts')).upOnCluster(options);
  keepHeapSmall();
  const stop = stopRequested();
  const opened = await openSession(options, 'forever');
  const { session, reporter } = opened;
  const { serve } = await import('./serve.ts');
  const server = await serve(options, opened).catch(async (error: unknown) => {
    await session.stop();
    throw error;
  });
  reporter.onNote(`Watching ${options.file.join(', ')}. Terraform objects: ${session.objects().length}. Ctrl-C stops.`);
  await stop;
  reporter.onNote('Stopping. A running apply finishes first.');
  server?.close();
  await session.stop();
}
