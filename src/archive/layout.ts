// The paths in an archive: `<namespace>/<name>/<time>-<number>-<id>/`, with three files in it.
import type { ObjectName } from '../model/objects.ts';
import type { ApplyRecord, Entry } from './record.ts';
import type { Store } from './stores/store.ts';

const [recordFile, planFile, logFile] = ['run.json', 'plan.txt', 'log.txt'];

/** No name can lead out of the archive. */
const segment = (name: string) => encodeURIComponent(name).replace(/^\./, '%2E');

const folderOf = ({ namespace, name }: Partial<ObjectName>): string =>
  namespace === undefined ? '' : `${segment(namespace)}/${name === undefined ? '' : `${segment(name)}/`}`;

/** The time in the path is the apply's start, since two processes that find its runner lost do not agree on its end. */
function runFolderOf(record: ApplyRecord): string {
  const time = (record.applyStartedAt ?? record.finishedAt ?? record.startedAt).replace(/[-:]/g, '');
  return `${folderOf(record)}${segment(`${time}-${record.number}-${record.id}`)}/`;
}

/** What a path says of an archived run. */
export interface Listed {
  path: string;
  /** As `namespace/name`. */
  object: string;
  id: string;
  at: number;
}

function listedAt(path: string): Listed | undefined {
  const [, object, time, id] = /^([^/]+\/[^/]+)\/(\d{8}T\d{6}Z)-\d+-([^/]+)\/run\.json$/.exec(path) ?? [];
  if (!object || !time || !id) return undefined;
  return { path, object, id, at: Date.parse(time.replace(/(....)(..)(..)T(..)(..)/, '$1-$2-$3T$4:$5:')) };
}

export const listRuns = async (store: Store, within: Partial<ObjectName> = {}): Promise<Listed[]> =>
  (await store.list(folderOf(within))).flatMap((path) => listedAt(path) ?? []);

/** The record goes last, so a run that is listed is whole. One that is there already is left as it is. */
export async function writeEntry(store: Store, { record, plan, log }: Entry): Promise<void> {
  const folder = runFolderOf(record);
  const present = await store.list(folder);
  if (present.includes(folder + recordFile)) return;
  const files = {
    [planFile]: plan,
    [logFile]: log,
    [recordFile]: `${JSON.stringify({ format: 1, ...record }, null, 2)}\n`,
  };
  for (const [name, content] of Object.entries(files))
    if (!present.includes(folder + name)) await store.write(folder + name, Buffer.from(content));
}

export async function readEntry(store: Store, object: ObjectName, id: string): Promise<Entry | undefined> {
  const path = (await listRuns(store, object)).find((run) => run.id === segment(id))?.path;
  if (!path) return undefined;
  const read = async (name: string) => (await store.read(path.slice(0, -recordFile.length) + name)).toString();
  return { record: JSON.parse(await read(recordFile)), plan: await read(planFile), log: await read(logFile) };
}
