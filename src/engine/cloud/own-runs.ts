// An object's own runs in a workspace. They are marked on the service, since any runner may have to find them.
import { type Resource, ServiceError } from './api.ts';
import { abandon, can, hasEnded, isApplying, poll, type Run, readRun, recentRuns, runUrl } from './runs.ts';
import type { Remote } from './workspace.ts';

export const markOf = ({ setup: { object } }: Remote) => `Queued by nigari for ${object.namespace}/${object.name}.`;

/** A run that cannot be cleaned up does not fail the job. */
export async function tryCleanup<T>({ setup: { log } }: Remote, work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error;
    log(`A remote run may be left waiting: ${error.diagnostics[0]?.summary}.`);
    return undefined;
  }
}

/**
 * Deals with what a dead runner left: its run that waits for confirmation, and its apply, which goes on without it.
 * It returns the saved runs that it has seen, since the service allows few listings. An object has one job at a time, so
 * none of its own can be added before `keepOneRun`.
 */
export async function clearQueue(remote: Remote): Promise<Run[]> {
  const { setup, session, service } = remote;
  const runs = await recentRuns(service);
  for (const run of runs) {
    if (isApplying(run)) {
      setup.log(`Waiting for the apply at ${runUrl(service, run.id)} to end.`);
      await poll(async () => !isApplying(await readRun(service, run.id)), session.signal);
    } else if (!hasEnded(run) && run.attributes.message === markOf(remote)) {
      await tryCleanup(remote, abandon(service, run.id, 'Its runner is gone.'));
    }
  }
  return runs.filter((run) => run.attributes['save-plan'] && can(run, 'discard'));
}

/**
 * Leaves the object one saved run at most, and returns its ID. If `reusable`, an earlier run with the same key is kept in
 * place of the fresh one, since the plan that waits for approval names it.
 */
export async function keepOneRun(
  remote: Remote,
  earlier: Run[],
  fresh: { id: string; key: string } | undefined,
  reusable: boolean,
) {
  const { service } = remote;
  const mark = markOf(remote);
  const note = fresh && `${mark} Changes: ${fresh.key}`;
  const notesOn = async ({ id }: Run) =>
    (await service.get<Resource<{ body: string }>[]>(`runs/${id}/comments`)).map(({ attributes }) => attributes.body);

  let kept: string | undefined;
  const unwanted: string[] = [];
  // The service or a person may have discarded a run since it was listed.
  const stillWaits = async ({ id }: Run) => can(await readRun(service, id), 'confirm');
  for (const run of earlier) {
    const own = (await notesOn(run)).find((text) => text.startsWith(`${mark} `));
    if (own && own === note && reusable && !kept && (await stillWaits(run))) kept = run.id;
    else if (own) unwanted.push(run.id);
  }
  if (fresh && kept) unwanted.push(fresh.id);
  else if (fresh)
    await service.post(`runs/${fresh.id}/comments`, { data: { type: 'comments', attributes: { body: note } } });
  for (const id of unwanted) await tryCleanup(remote, abandon(service, id, 'Another plan takes its place.'));
  return kept ?? fresh?.id;
}
