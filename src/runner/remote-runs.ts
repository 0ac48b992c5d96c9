// An object's own runs in a workspace. They are marked on the service, since any runner may have to find them.
import { type Resource, type Service, ServiceError } from '../engine/cloud/api.ts';
import {
  abandon,
  can,
  hasEnded,
  isApplying,
  poll,
  type Run,
  readRun,
  recentRuns,
  runUrl,
} from '../engine/cloud/runs.ts';
import type { Context } from './context.ts';

/** What is stored in place of a plan file. */
export interface Bookmark {
  run: string;
  workspace: string;
  /** Of the plan's changes. */
  digest: string;
}

export const markOf = ({ job: { object } }: Context) => `Queued by nigari for ${object.namespace}/${object.name}.`;

/** Tidying up never fails a job. */
export async function tidily<T>({ log }: Context, work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error;
    log(`A remote run may be left waiting: ${error.diagnostics[0]?.summary}.`);
    return undefined;
  }
}

/** Deals with what a dead runner left: its run that waits for confirmation, and its apply, which goes on without it. */
export async function clearQueue(context: Context, service: Service): Promise<void> {
  for (const run of await recentRuns(service)) {
    if (isApplying(run)) {
      context.log(`Waiting for the apply at ${runUrl(service, run.id)} to end.`);
      await poll(async () => !isApplying(await readRun(service, run.id)), context.session.signal);
    } else if (!hasEnded(run) && run.attributes.message === markOf(context)) {
      await tidily(context, abandon(service, run.id, 'Its runner is gone.'));
    }
  }
}

/**
 * Leaves the object one saved run at most, and returns its ID. An earlier run with the same key is kept in place of
 * the fresh one, since the plan that waits for approval names it.
 */
export async function keepOneRun(context: Context, service: Service, fresh?: { id: string; key: string }) {
  const { job } = context;
  const mark = markOf(context);
  const note = fresh && `${mark} Changes: ${fresh.key}`;
  const reusable = job.kind === 'plan' && !job.pending?.stale;
  const notesOn = async ({ id }: Run) =>
    (await service.get<Resource<{ body: string }>[]>(`runs/${id}/comments`)).map(({ attributes }) => attributes.body);

  let kept: string | undefined;
  const unwanted: string[] = [];
  for (const run of await recentRuns(service)) {
    if (run.id === fresh?.id || !run.attributes['save-plan'] || !can(run, 'discard')) continue;
    const own = (await notesOn(run)).find((text) => text.startsWith(`${mark} `));
    if (own && own === note && reusable && !kept) kept = run.id;
    else if (own) unwanted.push(run.id);
  }
  if (fresh && kept) unwanted.push(fresh.id);
  else if (fresh)
    await service.post(`runs/${fresh.id}/comments`, { data: { type: 'comments', attributes: { body: note } } });
  for (const id of unwanted) await tidily(context, abandon(service, id, 'Another plan takes its place.'));
  return kept ?? fresh?.id;
}
