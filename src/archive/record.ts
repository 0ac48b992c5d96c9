// What the archive and `nigari audit` say of a run that began an apply. It is made only of what has been masked.
import type { Client } from '../client/client.ts';
import { runJson } from '../client/runs.ts';
import type { ObjectName } from '../model/objects.ts';
import type { ListedChange } from '../model/records/plan.ts';
import type { Run } from '../model/records/run.ts';
import { changeCount } from '../plan/describe.ts';

export type RunReader = Pick<Client, 'readBlob' | 'readLog'>;

/** A stored format: later releases must read what this one writes. */
export interface ApplyRecord extends ObjectName, ReturnType<typeof runJson> {
  id: string;
  changes: ListedChange[];
  /** How many changes are not listed, because only the plan's summary could be read. */
  omittedChanges?: number;
}

/** The ID of the apply's job: run numbers start again with a new object or data folder, and objects can be renamed. */
export const idOfApply = (run: Run): string => run.jobs.at(-1) ?? `run-${run.number}`;

export async function recordOf(
  reader: Pick<RunReader, 'readBlob'>,
  object: ObjectName,
  run: Run,
): Promise<ApplyRecord> {
  const { changes: ref, summary = { counts: {}, changes: [] } } = run.plan ?? {};
  const stored = ref && (await reader.readBlob(object, ref));
  const all: ListedChange[] = stored ? JSON.parse(stored.toString()) : summary.changes;
  const total = changeCount(summary);
  return {
    id: idOfApply(run),
    namespace: object.namespace,
    name: object.name,
    ...runJson(run),
    changes: all.map(({ action, address, movedFrom, deposed, replacement, imported }) => ({
      action,
      address,
      movedFrom,
      deposed,
      replacement,
      imported,
    })),
    omittedChanges: total > all.length ? total - all.length : undefined,
  };
}

/** A run as the archive holds it. */
export interface Entry {
  record: ApplyRecord;
  plan: string;
  log: string;
}

export async function entryOf(reader: RunReader, object: ObjectName, run: Run): Promise<Entry> {
  const text = run.plan && (await reader.readBlob(object, run.plan.text));
  const logs = await Promise.all(
    run.jobs.map(async (job) => `# Job ${job}\n${(await reader.readLog(object, job, 0)) || '(Its log is gone.)\n'}`),
  );
  return {
    record: await recordOf(reader, object, run),
    plan: text?.toString() ?? '(The text of this plan is gone.)\n',
    log: logs.join('\n'),
  };
}
