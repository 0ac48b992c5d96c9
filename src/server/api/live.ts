// The events of the two streams: changes to objects, and log lines.
import { EventEmitter, on } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { Client, Details } from '../../client/client.ts';
import { followLogs, latestJobs } from '../../client/requests.ts';
import { keyOf } from '../../model/objects.ts';
import type { Entry, Fleet } from '../fleet.ts';
import type { Stream } from '../streams.ts';
import type { LinesEvent } from './schemas.ts';
import type { Visibility } from './visibility.ts';

const logPollMs = 300;

const itemsIn = (entries: Entry[]) => `"items":[${entries.flatMap(({ json }) => json ?? []).join()}]`;

export async function streamFleet({ send, signal }: Stream, fleet: Fleet, visibility: Visibility): Promise<void> {
  const visible = (entries: Entry[]) => visibility.filter(entries, ({ namespace }) => namespace);
  // Batches queue up here while rights are checked, and so keep their order.
  const queue = new EventEmitter();
  const batches = on(queue, 'batch', { signal });
  fleet.watch(signal, (changed) => queue.emit('batch', changed));
  send('fleet', `{${itemsIn(await visible(fleet.entries()))}}`);
  for await (const [batch] of batches) {
    const changed = await visible(batch);
    const removed = changed.flatMap(({ key, json }) => (json ? [] : key));
    if (changed.length) send('change', `{${itemsIn(changed)},"removed":${JSON.stringify(removed)}}`);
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
