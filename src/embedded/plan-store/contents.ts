// All that a waiting plan needs on another machine: its record, its blobs, its log and the source that it was made from.
import { keyOf, type ObjectName } from '../../model/objects.ts';
import type { BlobRef } from '../../model/records/blobs.ts';
import type { StoredPlan } from '../../model/records/stored-plan.ts';
import type { ContentStore } from '../../source/content-store.ts';
import { blobsOf } from '../store/blobs.ts';
import type { Database } from '../store/database.ts';
import { readLog } from '../store/records.ts';
import type { Contents } from './file.ts';

const indexName = 'index.json';

function blobsIn({ waiting }: StoredPlan): BlobRef[] {
  const { file, attachments, text, copy, payload, changes, outputs } = waiting?.run.plan ?? {};
  return [file, attachments, text, copy, payload, changes, outputs?.blob, waiting?.outputs?.blob].filter(
    (blob) => blob !== undefined,
  );
}

export const recordIn = (contents: Contents): StoredPlan =>
  JSON.parse(Buffer.from(contents[indexName] ?? []).toString());

export async function pack(
  db: Database,
  source: ContentStore,
  object: ObjectName,
  record: StoredPlan,
): Promise<Contents> {
  const contents: Contents = { [indexName]: Buffer.from(JSON.stringify(record)) };
  const run = record.waiting?.run;
  if (!run) return contents;
  for (const ref of blobsIn(record)) {
    const blob = await blobsOf(db, object).get(ref);
    if (!blob) throw new Error(`A file of ${run.plan.id} is gone from the data folder.`);
    contents[`blobs/${ref.hash}`] = blob;
  }
  for (const job of run.jobs) contents[`logs/${job}`] = Buffer.from(readLog(db, object, job, 0));
  const { tree } = run.stamp;
  const hashes = new Set([tree, ...[...source.readTree(tree).values()].map(({ hash }) => hash)]);
  for (const hash of hashes) contents[`source/${hash}`] = source.read(hash);
  return contents;
}

export async function unpack(
  db: Database,
  source: ContentStore,
  object: ObjectName,
  contents: Contents,
): Promise<void> {
  const record = recordIn(contents);
  const run = record.waiting?.run;
  if (!run) return;
  const entry = (name: string) => Buffer.from(contents[name] ?? []);
  for (const { kind, hash } of blobsIn(record)) await blobsOf(db, object).put(kind, entry(`blobs/${hash}`));
  for (const job of run.jobs)
    db.run('INSERT OR IGNORE INTO logs VALUES (?, ?, 0, ?)', keyOf(object), job, entry(`logs/${job}`).toString());
  for (const [name, content] of Object.entries(contents)) if (name.startsWith('source/')) source.put(content);
}
