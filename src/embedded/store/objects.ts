// The objects of the manifests, as the database holds them. Every process decides from these rows, never from its own
// reading of the files, so two processes cannot take turns applying two versions of an object.

import type { RequestKind } from '../../client/client.ts';
import { unlocking } from '../../client/state-commands.ts';
import { idOf, keyInId, keyOf, nameFromKey, type ObjectName, type Terraform } from '../../model/objects.ts';
import type { Problem } from '../../model/problem.ts';
import type { Canceller } from '../../model/records/attribution.ts';
import type { Content } from '../../model/schema/kinds.ts';
import { moveCommand } from '../../model/sets.ts';
import { linksOf, linksTo } from '../../model/spec.ts';
import { parseBulkJson, toJson } from '../../support/json.ts';
import type { Database } from './database.ts';
import { writeIdentities } from './identities.ts';

/** The command-line options that an object was last loaded with. Commands without `-f` go on using them. */
export interface Settings {
  engine?: string;
  passEnv: string[];
  crossNamespace: boolean;
  breakTheGlass?: boolean;
  backendConfig?: Record<string, string>;
  /** The operator's file. */
  guardrails?: string;
}

export interface ObjectRow {
  /** The last content that was valid. */
  content?: Content;
  /** Absent for a Secret of outputs. */
  file?: string;
  /** The file that defined it before `file` did. */
  formerFile?: string;
  /** Where its local paths start, if not beside `file`: the folder of the command that was given it through a pipe. */
  baseDir?: string;
  /** The ID of the TerraformSet that keeps it. */
  set?: string;
  settings?: Settings;
  problem?: Problem;
  definedTwice?: Terraform['definedTwice'];
  generation: number;
  createdAt: number;
  /** Set by `nigari suspend` and `resume`. It lasts until the manifest's own value changes. */
  suspend?: boolean;
  /** The lock that `nigari force-unlock` named. It lasts until the manifest's own `tfstate` changes. */
  unlock?: string;
  canceller?: Canceller;
}

export function readRow(db: Database, id: string): ObjectRow | undefined {
  const row = db.get<{ body: string }>('SELECT body FROM objects WHERE id = ?', id);
  return row && (parseBulkJson(row.body) as ObjectRow);
}

export function writeRow(db: Database, id: string, row: ObjectRow | undefined): void {
  db.transaction(() => {
    if (row) db.run('INSERT OR REPLACE INTO objects VALUES (?, ?)', id, toJson(row));
    else db.run('DELETE FROM objects WHERE id = ?', id);
    db.announce(id);
  });
}

export const namesOf = (db: Database, kind: string): ObjectName[] =>
  db
    .all<{ id: string }>('SELECT id FROM objects WHERE id GLOB ? ORDER BY id', `${kind}/*`)
    .map(({ id }) => nameFromKey(id.slice(kind.length + 1)));

export const terraformNames = (db: Database): ObjectName[] => namesOf(db, 'Terraform');

export function readTerraform(db: Database, name: ObjectName): { object: Terraform; row: ObjectRow } | undefined {
  const row = readRow(db, idOf('Terraform', name));
  if (!row) return undefined;
  const { spec = {}, labels, annotations } = row.content?.kind === 'Terraform' ? row.content : {};
  const tokens = db.get<Record<RequestKind, string | null>>(
    'SELECT replan, reconcile, "order", cancel FROM controls WHERE key = ?',
    keyOf(name),
  );
  const object: Terraform = {
    namespace: name.namespace,
    name: name.name,
    uid: keyOf(name),
    generation: row.generation,
    spec: {
      ...spec,
      ...(row.suspend === undefined ? {} : { suspend: row.suspend }),
      ...(row.unlock === undefined ? {} : { tfstate: unlocking(spec, row.unlock) }),
    },
    requests: {
      replan: tokens?.replan ?? undefined,
      reconcile: tokens?.reconcile ?? undefined,
      order: tokens?.order ?? moveCommand({ namespace: name.namespace, annotations }),
      cancel: tokens?.cancel ?? undefined,
    },
    canceller: row.canceller,
    problem: row.problem,
    definedTwice: row.definedTwice,
    labels,
    annotations,
  };
  return { object, row };
}

export function writeControl(db: Database, name: ObjectName, column: RequestKind | 'approval', value: string) {
  db.transaction(() => {
    db.run(
      `INSERT INTO controls (key, "${column}") VALUES (?1, ?2) ON CONFLICT DO UPDATE SET "${column}" = ?2`,
      keyOf(name),
      value,
    );
    db.announce(idOf('Terraform', name));
  });
}

export function writeSuspend(db: Database, name: ObjectName, suspend: boolean): void {
  db.transaction(() => {
    const found = readTerraform(db, name);
    if (!found || Boolean(found.object.spec.suspend) === suspend) return;
    writeRow(db, idOf('Terraform', name), { ...found.row, suspend, generation: found.row.generation + 1 });
  });
}

export function writeUnlock(db: Database, name: ObjectName, unlock: string): void {
  db.transaction(() => {
    const row = readRow(db, idOf('Terraform', name));
    if (row) writeRow(db, idOf('Terraform', name), { ...row, unlock, generation: row.generation + 1 });
  });
}

export function writeCanceller(db: Database, name: ObjectName, canceller: Canceller): void {
  db.transaction(() => {
    const row = readRow(db, idOf('Terraform', name));
    if (row) writeRow(db, idOf('Terraform', name), { ...row, canceller });
  });
}

export const outputSecretsOf = (db: Database, name: ObjectName): string[] =>
  db
    .all<{ id: string }>("SELECT id FROM objects WHERE json_extract(body, '$.content.owner') = ?", keyOf(name))
    .map(({ id }) => id);

/** Drops an object with its records and its Secret of outputs. State and the working folder are files, and stay. */
export function forget(db: Database, name: ObjectName): void {
  db.transaction(() => {
    for (const table of ['controls', 'views', 'ledgers', 'runs', 'blobs', 'jobs', 'logs'])
      db.run(`DELETE FROM ${table} WHERE key = ?`, keyOf(name));
    writeIdentities(db, name, undefined);
    for (const id of outputSecretsOf(db, name)) writeRow(db, id, undefined);
    writeRow(db, idOf('Terraform', name), undefined);
  });
}

/** The objects that depend on it, or read its Secret of outputs. Only rows that have one of the two names are parsed. */
export function readersOf(db: Database, object: Terraform): ObjectName[] {
  const [own, secret] = [object.name, object.spec.writeOutputsToSecret?.name ?? object.name].map((name) =>
    toJson(name),
  );
  const wanted = linksTo(object);
  return db
    .all<{ id: string }>(
      "SELECT id FROM objects WHERE id GLOB 'Terraform/*' AND (instr(body, ?) OR instr(body, ?)) ORDER BY id",
      `"name":${own}`,
      `"name":${secret}`,
    )
    .map(({ id }) => nameFromKey(keyInId(id)))
    .filter((name) => {
      const other = readTerraform(db, name)?.object;
      return other && linksOf(other).some((id) => wanted.includes(id));
    });
}
