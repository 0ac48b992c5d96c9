// The `run` and `up` commands that a data folder remembers, so that later commands need no `-f`.

import { existsSync, rmSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import { type Loaded, loadManifests } from '../../manifest/load.ts';
import { baseDirOf, isMadeUp, pipeFolderOf } from '../../manifest/paths.ts';
import { UserError } from '../../support/errors.ts';
import { canonicalJson } from '../../support/json.ts';
import { pidOf } from '../../support/process/identity.ts';
import { type Database, readMeta, writeMeta } from '../store/database.ts';
import type { Settings } from '../store/objects.ts';
import { type Command, clashes } from './definitions.ts';
import { type RunningUp, runningUps, type Scope } from './scope.ts';

const roots = (db: Database) => db.all<{ path: string; settings: string }>('SELECT path, settings FROM roots');

function within(loaded: Loaded, namespace: string | undefined): Loaded {
  if (namespace === undefined) return loaded;
  return {
    ...loaded,
    manifests: new Map([...loaded.manifests].filter(([, manifest]) => manifest.namespace === namespace)),
  };
}

/** In the order of their precedence: a running `up` comes last, and so wins over commands that started later. */
export function rememberedCommands(db: Database): Command[] {
  const loads = new Map<string, Loaded>();
  function load(paths: string[]): Loaded {
    const key = JSON.stringify(paths.toSorted());
    const loaded = loads.get(key) ?? loadManifests(paths, db.dir);
    loads.set(key, loaded);
    return loaded;
  }
  const running = runningUps(db).flatMap(({ paths, namespace, settings, batch = 0 }) =>
    settings ? [{ loaded: within(load(paths), namespace), settings, batch }] : [],
  );
  const earlier = db
    .all<{ paths: string; settings: string; batch: number }>(
      'SELECT json_group_array(path) AS paths, settings, batch FROM roots GROUP BY batch ORDER BY batch',
    )
    .map(({ paths, settings, batch }) => ({ loaded: load(JSON.parse(paths)), settings: JSON.parse(settings), batch }));
  return [...earlier.filter(({ loaded }) => !running.some((up) => up.loaded === loaded)), ...running.toReversed()];
}

/** Remembers a command's `-f` paths with its options, and returns its number. */
export function rememberCommand(db: Database, { paths, namespace }: Scope, settings: Settings): number {
  const batch = (db.get<{ last: number | null }>('SELECT max(batch) AS last FROM roots')?.last ?? 0) + 1;
  const running = runningUps(db);
  const covering = running.filter((up) => up.namespace === undefined || up.namespace === namespace);
  for (const path of paths.filter((own) => !covering.some((up) => up.paths.includes(own))))
    db.run('INSERT OR REPLACE INTO roots VALUES (?, ?, ?)', path, batch, JSON.stringify(settings));
  forgetEarlierPipes(db, paths, [...paths, ...running.flatMap((up) => up.paths)]);
  return batch;
}

/** A pipe cannot be edited, so the next one from the same folder takes its place. */
function forgetEarlierPipes(db: Database, paths: string[], inUse: string[]): void {
  const folders = paths.filter(pipeFolderOf).map(baseDirOf);
  for (const { path } of folders.length ? roots(db) : []) {
    const folder = pipeFolderOf(path);
    if (!folder || inUse.includes(path) || !folders.includes(baseDirOf(path))) continue;
    db.run('DELETE FROM roots WHERE path = ?', path);
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Refuses a command that would change what a running `up` does. */
export function refuseClashes(db: Database, own: Loaded, wanted: RunningUp & { settings: Settings }, forever: boolean) {
  for (const up of runningUps(db)) {
    const theirs = within(loadManifests(up.paths, db.dir), up.namespace);
    const common = [...within(own, wanted.namespace).manifests.values()].find(
      ({ id, kind }) => (kind === 'Terraform' || kind === 'TerraformSet') && theirs.manifests.has(id),
    );
    const faults = clashes(theirs, own);
    const option = common && up.settings && conflictingOption(up.settings, wanted.settings, forever);
    if (option) faults.push(`It runs ${common.id} with ${option}.`);
    if (!faults.length) continue;
    throw new UserError(
      [
        `"nigari up" is running on ${db.dir}, as process ${pidOf(up.process)}, and this command would change its objects.`,
        ...faults.slice(0, 10),
        'Use other names, give this command its own folder with --data, or stop that process.',
      ].join('\n'),
    );
  }
}

/** A `run` leaves such objects to the `up`, which is wrong only if it asks about another state. */
function conflictingOption(running: Settings, wanted: Settings, forever: boolean): string | undefined {
  if (forever) return canonicalJson(running) === canonicalJson(wanted) ? undefined : 'other options';
  const differs = canonicalJson(wanted.backendConfig ?? running.backendConfig) !== canonicalJson(running.backendConfig);
  return differs ? 'another --backend-config' : undefined;
}

/** A data folder that has been moved or copied along with its project goes on with the files beside it. */
export function followMove(db: Database): void {
  const before = readMeta(db, 'folder');
  if (before === db.dir) return;
  writeMeta(db, 'folder', db.dir);
  if (before === undefined) return;
  const moved = (path: string) => resolve(db.dir, relative(before, path));
  const files = db
    .all<{ file: string | null }>("SELECT DISTINCT json_extract(body, '$.file') AS file FROM objects")
    .flatMap(({ file }) => file ?? []);
  for (const { path, settings } of roots(db)) {
    // A folder at the same distance proves nothing: the data folder may have been moved alone.
    if (
      !files.some(
        (file) =>
          (file === path || file.startsWith(path + sep)) && existsSync(moved(isMadeUp(file) ? dirname(file) : file)),
      )
    )
      continue;
    const { guardrails, ...rest }: Settings = JSON.parse(settings);
    const next = { ...rest, guardrails: guardrails && existsSync(moved(guardrails)) ? moved(guardrails) : guardrails };
    db.run(
      'UPDATE OR REPLACE roots SET path = ?, settings = ? WHERE path = ?',
      moved(path),
      JSON.stringify(next),
      path,
    );
  }
  // Those processes run on the original folder, not on this copy.
  db.run('DELETE FROM controllers');
}
