import { keyOf, type ObjectName } from '../model/objects.ts';
import type { PartialScope } from '../model/records/plan.ts';
import { partialToken, scopeIn } from '../model/schema/partial-request.ts';
import { readyOf } from '../model/status.ts';
import { asArgument } from '../plan/describe.ts';
import { UserError } from '../support/errors.ts';
import { canonicalJson } from '../support/json.ts';
import type { Client, Details } from './client.ts';

export async function mustGet(client: Client, name: ObjectName): Promise<Details> {
  const details = await client.get(name);
  if (details) return details;
  const all = await client.list().catch(() => []);
  const elsewhere = all.find(({ metadata }) => metadata.name === name.name)?.metadata.namespace;
  const hint = elsewhere ? `There is one in namespace ${elsewhere}: add -n ${elsewhere}` : 'List them with: nigari get';
  throw new UserError(`There is no Terraform object ${keyOf(name)}. ${hint}`);
}

export const requestToken = (): string => `${new Date().toISOString()}-${crypto.randomUUID().slice(0, 8)}`;

/** Waits until a request that has no answer yet is worth checking again. It throws if none will come in time. */
export async function keepWaiting(client: Client, { object, resource }: Details, deadline: number): Promise<void> {
  const ready = readyOf(resource.status);
  // Nothing can be stored in a namespace that is being deleted, so no answer would come.
  if (ready?.reason === 'NamespaceTerminating') throw new UserError(ready.message);
  if (Date.now() >= deadline) {
    const command = `nigari logs ${asArgument(object)} --follow`;
    throw new UserError(`Timed out. The request stands; follow it with: ${command}`);
  }
  await client.nextChange();
}

export interface Waiting {
  timeoutMs?: number;
  /** For a replan of a part. */
  partial?: PartialScope;
  /** Given each line of the job that serves the request. */
  onLog(line: string): void;
}

/** Sends a request and waits for its answer. `done` can ask to wait on for what follows from it. */
export async function ask(
  client: Client,
  name: ObjectName,
  kind: 'replan' | 'reconcile',
  { timeoutMs = Number.POSITIVE_INFINITY, partial, onLog }: Waiting,
  done: (details: Details) => boolean = () => true,
): Promise<Details> {
  const deadline = Date.now() + timeoutMs;
  const token = partial ? partialToken(partial, requestToken()) : requestToken();
  await client.request(name, kind, token);
  // A later request replaces ours. Its job starts after we asked, so its answer is ours too.
  const tokens = new Set<string | undefined>([token]);
  let logs = followLogs(client, onLog);
  /** Somebody who may ask, but may not read logs, still gets the answer. */
  function withoutLogs(error: unknown): void {
    if (!(error instanceof UserError)) throw error;
    onLog(error.message);
    logs = async () => {};
  }
  let answered = false;

  for (;;) {
    const details = await mustGet(client, name);
    const { object, ledger } = details;
    const latest = object.requests[kind] ?? token;
    if (canonicalJson(scopeIn(latest)) === canonicalJson(scopeIn(token))) tokens.add(latest);
    else if (!tokens.has(ledger.answer?.token) && !tokens.has(ledger.claim?.requests[kind]) && !answered)
      throw new UserError(`A replan with other addresses came in between. See: nigari explain ${asArgument(name)}`);
    answered ||= tokens.has(kind === 'replan' ? ledger.answer?.token : ledger.handledReconcile);
    const serving = tokens.has(ledger.claim?.requests[kind]) ? ledger.claim?.id : undefined;
    await logs(details, [answered && kind === 'replan' ? ledger.answer?.job : serving]).catch(withoutLogs);
    if (answered && done(details)) return details;
    await keepWaiting(client, details, deadline);
  }
}

/** The jobs whose logs tell what last happened to an object. */
export const latestJobs = ({ ledger }: Details) => [...(ledger.run?.jobs ?? []), ledger.lastJob, ledger.claim?.id];

/** Returns a function that passes on what is new in the logs of the given jobs, and of those given before. */
export function followLogs(client: Client, onLine: (line: string, job: string) => void) {
  const offsets = new Map<string, number>();
  const ended = new Set<string>();
  return async ({ object, ledger }: Details, jobs: (string | undefined)[]): Promise<void> => {
    for (const job of jobs) if (job && !offsets.has(job)) offsets.set(job, 0);
    for (const [job, offset] of offsets) {
      if (ended.has(job)) continue;
      if (job !== ledger.claim?.id) ended.add(job);
      const text = await client.readLog(object, job, offset);
      offsets.set(job, offset + text.length);
      for (const line of text.split('\n').slice(0, -1)) onLine(line, job);
    }
  };
}
