// The events of the two streams: changes to objects, and log lines.
import { EventEmitter, on } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { Client, Details } from '../../client/client.ts';
import { inParallel } from '../../client/in-parallel.ts';
import { followLogs, latestJobs } from '../../client/requests.ts';
import { keyOf, nameFromKey } from '../../model/objects.ts';
import type { Visitor } from '../console-home.ts';
import type { Entry, Fleet } from '../fleet.ts';
import type { Stream } from '../streams.ts';
import type { LinesEvent } from './schemas.ts';
import type { Visibility } from './visibility.ts';

const logPollMs = 300;

const itemsIn = (entries: Entry[]) => `"items":[${entries.flatMap(({ json }) => json ?? []).join()}]`;

/** How many objects are checked one by one, for a role that names them. Each check is a request to the API server. */
const singleChecks = 100;

/** The keys of those that wait for an approval which the visitor can give. */
async function waitingFor({ user, may }: Visitor, entries: Entry[]): Promise<string[]> {
  const waiting = entries.filter(({ approvers }) => approvers && !approvers.includes(user));
  let left = singleChecks;
  const allowed = await inParallel(
    waiting,
    async ({ key, namespace }) =>
      (await may('approve', { namespace })) || (left-- > 0 && may('approve', nameFromKey(key))),
  );
  return waiting.flatMap(({ key }, index) => (allowed[index] ? key : []));
}

export async function streamFleet({ send, signal }: Stream, fleet: Fleet, visitor: Visitor, visibility: Visibility) {
  const visible = (entries: Entry[]) => visibility.filter(entries, ({ namespace }) => namespace);
  const fields = async (entries: Entry[]) =>
    `${itemsIn(entries)},"yours":${JSON.stringify(await waitingFor(visitor, entries))}`;
  let sentFaults = '[]';
  function newFaults(): string {
    const before = sentFaults;
    sentFaults = JSON.stringify(fleet.faults());
    return sentFaults === before ? '' : `,"faults":${sentFaults}`;
  }
  // Batches queue up here while rights are checked, and so keep their order.
  const queue = new EventEmitter();
  const batches = on(queue, 'batch', { signal });
  fleet.watch(signal, (changed) => queue.emit('batch', changed));
  send('fleet', `{${await fields(await visible(fleet.entries()))}${newFaults()}}`);
  for await (const [batch] of batches) {
    const [changed, faults] = [await visible(batch), newFaults()];
    const removed = changed.flatMap(({ key, json }) => (json ? [] : key));
    if (changed.length || faults)
      send('change', `{${await fields(changed)},"removed":${JSON.stringify(removed)}${faults}}`);
  }
}

export async function streamLogs({ send, signal }: Stream, fleet: Fleet, client: Client, first: Details) {
  const own = keyOf(first.object);
  const unsent: LinesEvent[] = [];
  const read = followLogs(client, (line, job) => {
    if (unsent.at(-1)?.job !== job) unsent.push({ job, lines: [] });
    unsent.at(-1)?.lines.push(line);
  });
  let changed = true;
  fleet.watch(signal, (entries) => {
    changed ||= entries.some(({ key }) => key === own);
  });

  for (let details: Details | undefined = first; details; ) {
    await read(details, latestJobs(details));
    for (const event of unsent.splice(0)) send('lines', JSON.stringify(event));
    await setTimeout(logPollMs, undefined, { signal });
    if (!changed) continue;
    changed = false;
    details = await client.get(first.object);
  }
}
