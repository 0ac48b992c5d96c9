// Puts the embedded adapters together.

import type { ObjectName } from '../model/objects.ts';
import type { Home } from '../reconcile/ports.ts';
import type { FetcherOptions } from '../source/fetch/fetchers.ts';
import { archiveQueue } from './archive.ts';
import type { Watcher } from './manifests/watcher.ts';
import { createObjects } from './objects.ts';
import type { RunnerPool } from './runners/pool.ts';
import { createRunners } from './runners/runners.ts';
import { createSets } from './sets.ts';
import { createSources } from './sources.ts';
import { type Database, readMeta } from './store/database.ts';
import { createRecords } from './store/records.ts';

export interface HomeOptions {
  manages(name: ObjectName): boolean;
  managesSet?(name: ObjectName): boolean;
  fetch: FetcherOptions['fetch'];
  pool: RunnerPool;
  watcher?: Watcher;
  engine?: string;
  onLog?(object: ObjectName, line: string): void;
  onNote?(line: string): void;
}

/** How often the database is asked for other processes' changes. */
const pollMs = 50;

export function openHome(db: Database, options: HomeOptions) {
  const { manages, fetch, pool, watcher, engine, onLog = () => {}, onNote = () => {} } = options;
  const listeners: ((id: string) => void)[] = [];
  const notify = (id: string) => {
    for (const listener of listeners) listener(id);
  };
  const objects = createObjects(db, manages);
  const sources = createSources(db, { objects, fetch, watcher, notify });
  const runners = createRunners(db, { pool, keepWarm: fetch === 'poll', engine, notify, onLog, onNote });

  let seen = db.get<{ seq: number | null }>('SELECT max(seq) AS seq FROM changes')?.seq ?? 0;
  function readChanges(): void {
    for (const { seq, id } of db.all<{ seq: number; id: string }>(
      'SELECT seq, id FROM changes WHERE seq > ? ORDER BY seq',
      seen,
    )) {
      seen = seq;
      notify(id);
    }
  }
  db.onAnnounce = () => queueMicrotask(readChanges);
  const timer = setInterval(() => {
    readChanges();
    runners.poll();
  }, pollMs);

  const home: Home = {
    planKey: process.env.NIGARI_PLAN_KEY || (readMeta(db, 'planKey') ?? ''),
    objects,
    records: createRecords(db),
    archive: archiveQueue(db),
    sources: sources.sources,
    runners: runners.runners,
    sets: createSets(db, { manages: options.managesSet ?? (() => false), source: sources.sourceOfSet }),
    subscribe: (listener) => listeners.push(listener),
  };

  return {
    home,
    collect: sources.collect,
    interruptPlans: runners.interruptPlans,
    close(): void {
      clearInterval(timer);
      db.onAnnounce = undefined;
      sources.stop();
      runners.stop();
    },
  };
}
