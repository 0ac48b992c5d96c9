// The data folder's SQLite database. Every nigari process on the folder, runners too, opens it.
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join, resolve } from 'node:path';
import Sqlite from 'libsql';
import { hasCode, namingFolder, UserError } from '../../support/errors.ts';

/** Indexed expressions. A query has to spell them as the index does, so they never change either. */
export const stateField = (field: 'location' | 'lineage') =>
  `json_extract(coalesce(json_extract(body, '$.strayed.seen'), json_extract(body, '$.state')), '$.${field}')`;
export const manifestIsMissing = "json_extract(body, '$.problem.reason') = 'ManifestMissing'";

export const folderHasVanished = `json_extract(body, '$.content.annotations."nigari.dev/vanished"') = 'true'`;

/** Each entry takes the database to the next version. Released entries never change. */
const migrations = [
  `CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
   CREATE TABLE roots (path TEXT PRIMARY KEY, batch INTEGER NOT NULL, settings TEXT NOT NULL);
   CREATE TABLE objects (id TEXT PRIMARY KEY, body TEXT NOT NULL);
   CREATE TABLE controls (key TEXT PRIMARY KEY, replan TEXT, reconcile TEXT, approval TEXT);
   CREATE TABLE views (key TEXT PRIMARY KEY, body TEXT NOT NULL);
   CREATE TABLE ledgers (key TEXT PRIMARY KEY, version INTEGER NOT NULL, body TEXT NOT NULL);
   CREATE TABLE runs (key TEXT, number INTEGER, body TEXT NOT NULL, PRIMARY KEY (key, number));
   CREATE TABLE blobs (key TEXT, hash TEXT, content BLOB NOT NULL, PRIMARY KEY (key, hash));
   CREATE TABLE jobs (id TEXT PRIMARY KEY, key TEXT NOT NULL, runner TEXT NOT NULL, engine TEXT,
     began INTEGER NOT NULL DEFAULT 0, result TEXT);
   CREATE INDEX jobs_by_key ON jobs (key);
   CREATE TABLE logs (key TEXT, job TEXT, offset INTEGER, text TEXT NOT NULL, PRIMARY KEY (key, job, offset));
   CREATE TABLE fetches (id TEXT PRIMARY KEY, body TEXT NOT NULL);
   CREATE TABLE changes (seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE);
   CREATE TABLE controllers (process TEXT PRIMARY KEY, scope TEXT NOT NULL);`,
  `ALTER TABLE controls ADD COLUMN "order" TEXT;
   ALTER TABLE controls ADD COLUMN cancel TEXT;
   ALTER TABLE jobs ADD COLUMN cancelled INTEGER NOT NULL DEFAULT 0;
   ALTER TABLE jobs ADD COLUMN findings TEXT;`,
  `CREATE INDEX ledgers_by_location ON ledgers (${stateField('location')});
   CREATE INDEX ledgers_by_lineage ON ledgers (${stateField('lineage')});
   CREATE INDEX missing_objects ON objects (id) WHERE ${manifestIsMissing};`,
  `CREATE INDEX vanished_objects ON objects (id) WHERE ${folderHasVanished};`,
  `CREATE TABLE identities (key TEXT, hash INTEGER, PRIMARY KEY (key, hash)) WITHOUT ROWID;
   CREATE INDEX identities_by_hash ON identities (hash);
   CREATE TABLE overlaps (key TEXT, other TEXT, PRIMARY KEY (key, other)) WITHOUT ROWID;`,
  'CREATE TABLE sign_outs (id TEXT PRIMARY KEY, until INTEGER NOT NULL);',
];

type Value = string | number | Buffer | null;

export interface Database {
  dir: string;
  get<Row>(sql: string, ...values: Value[]): Row | undefined;
  all<Row>(sql: string, ...values: Value[]): Row[];
  /** Returns how many rows changed. */
  run(sql: string, ...values: Value[]): number;
  transaction<T>(work: () => T): T;
  /**
   * For what can be worked out again. It does not wait for the disk, so a power cut may undo it, up to the next
   * ordinary write. It cannot be part of a transaction.
   */
  runUnsynced(sql: string, ...values: Value[]): number;
  /** Tells every process, this one too, that an object has changed. */
  announce(id: string): void;
  /** Called after this process has announced something. */
  onAnnounce?: () => void;
}

const fileName = 'nigari.db';

export const hasDatabase = (dir: string): boolean => fs.existsSync(join(dir, fileName));

function inFolder<T>(dir: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw namingFolder(error, dir);
  }
}

export const openDatabase = (dataDir: string): Database => inFolder(resolve(dataDir), () => open(dataDir));

function open(dataDir: string): Database {
  if (!hasDatabase(dataDir)) create(resolve(dataDir));
  const dir = fs.realpathSync(dataDir);
  if (fs.statSync(dir).mode & 0o077) fs.chmodSync(dir, 0o700);
  const sqlite = new Sqlite(join(dir, fileName));
  sqlite.exec('PRAGMA busy_timeout = 60000; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST');
  migrate(sqlite, dir);

  const statements = new Map<string, Sqlite.Statement<[Value[]]>>();
  function prepare(sql: string) {
    const statement = statements.get(sql) ?? sqlite.prepare<[Value[]]>(sql);
    statements.set(sql, statement);
    return statement;
  }

  const db: Database = {
    dir,
    // Reading to the end resets the statement, so that it does not hold this connection to an old snapshot.
    get: <Row>(sql: string, ...values: Value[]) => db.all<Row>(sql, ...values)[0],
    all: <Row>(sql: string, ...values: Value[]) => inFolder(dir, () => prepare(sql).all(values) as Row[]),
    run: (sql, ...values) => inFolder(dir, () => prepare(sql).run(values).changes),
    transaction(work) {
      if (sqlite.inTransaction) return work();
      inFolder(dir, () => sqlite.exec('BEGIN IMMEDIATE'));
      try {
        const result = work();
        inFolder(dir, () => sqlite.exec('COMMIT'));
        return result;
      } finally {
        // On a full disk SQLite has rolled back by itself, and a second rollback's error would hide the cause.
        if (sqlite.inTransaction) sqlite.exec('ROLLBACK');
      }
    },
    runUnsynced(sql, ...values) {
      sqlite.exec('PRAGMA synchronous = NORMAL');
      try {
        return db.run(sql, ...values);
      } finally {
        sqlite.exec('PRAGMA synchronous = FULL');
      }
    },
    announce(id) {
      db.run('INSERT OR REPLACE INTO changes (id) VALUES (?)', id);
      db.onAnnounce?.();
    },
  };
  return db;
}

/** The database appears whole, so that two first runs agree on one key and a kill leaves nothing half-made. */
function create(dir: string): void {
  fs.mkdirSync(dir, { recursive: true, mode: 0o700 });
  if (!fs.readdirSync(dir).length) fs.writeFileSync(join(dir, '.gitignore'), '*\n');
  const draft = join(dir, `${fileName}.${randomBytes(6).toString('hex')}`);
  fs.writeFileSync(draft, '', { mode: 0o600 });
  const sqlite = new Sqlite(draft);
  const key = randomBytes(32).toString('hex');
  sqlite.exec(`BEGIN; ${migrations.join(';')}; PRAGMA user_version = ${migrations.length};
    INSERT INTO meta VALUES ('planKey', '${key}'); COMMIT; PRAGMA journal_mode = WAL`);
  sqlite.close();
  try {
    fs.linkSync(draft, join(dir, fileName));
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
  fs.rmSync(draft);
}

function migrate(sqlite: Sqlite.Database, dir: string): void {
  const version = () => (sqlite.prepare('PRAGMA user_version').all() as [{ user_version: number }])[0].user_version;
  if (version() > migrations.length) throw new UserError(`${dir} was written by a newer nigari. Upgrade this one.`);
  if (version() === migrations.length) return;
  sqlite
    .transaction(() =>
      sqlite.exec(`${migrations.slice(version()).join(';')}; PRAGMA user_version = ${migrations.length}`),
    )
    .immediate();
}

export const readMeta = (db: Database, name: string): string | undefined =>
  db.get<{ value: string }>('SELECT value FROM meta WHERE name = ?', name)?.value;

export function writeMeta(db: Database, name: string, value: string): void {
  db.run('INSERT OR REPLACE INTO meta VALUES (?, ?)', name, value);
}
