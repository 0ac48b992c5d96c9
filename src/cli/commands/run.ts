import { readDetails } from '../../embedded/client.ts';
import { UserError } from '../../model/errors.ts';
import { keyOf, nameFromKey } from '../../model/objects.ts';
import { neverApplies } from '../../plan/approval.ts';
import { commandFor } from '../hints.ts';
import { note, printResult } from '../output.ts';
import { resourceTable } from '../resources.ts';
import { type ControlOptions, openSession } from '../session.ts';
import { stopRequested } from '../signals.ts';

export async function run(options: ControlOptions & { changed?: boolean }): Promise<number> {
  const interrupted = stopRequested().then(() => true);
  const { db, session, reporter } = await openSession(options, options.changed ? 'changed' : 'all');
  const stoppedEarly = await Promise.race([session.settled(), interrupted]);
  if (stoppedEarly) note('Stopping. A running apply finishes first.');
  await session.stop();

  const { namespace } = options;
  const inNamespace = (id = '') => !id || !namespace || nameFromKey(id.replace(/^\w+\//, '')).namespace === namespace;
  const invalid = reporter.findings().some(({ severity, object }) => severity === 'error' && inNamespace(object));
  const all = session.objects().flatMap((name) => readDetails(db, name) ?? []);
  if (!all.length && !invalid) {
    throw new UserError(
      `There is no Terraform object in ${options.file.join(', ')}${namespace ? ` for namespace ${namespace}` : ''}.`,
    );
  }
  const items = all.map(({ resource }) => resource);
  printResult(options, { items }, () => `\n${resourceTable(items)}`);
  for (const { object, resource } of all) {
    const pending = resource.status?.plan.pending;
    if (pending && !neverApplies(object.spec)) note(`To approve: ${commandFor(options, 'approve', object, pending)}`);
  }

  const standings = all.map(({ object }) => reporter.standings.get(keyOf(object)));
  if (invalid || stoppedEarly || standings.includes('failing')) return 1;
  return standings.includes('waiting') ? 2 : 0;
}
