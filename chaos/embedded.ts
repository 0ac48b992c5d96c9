import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { exec } from '../bench/measure.ts';
import { readDetails } from '../src/embedded/client.ts';
import { type Database, hasDatabase, openDatabase } from '../src/embedded/store/database.ts';
import { readyOf } from '../src/model/status.ts';
import { mountDisk } from './disk.ts';
import { type Home, terraformWith } from './home.ts';
import type { LaneSpec } from './schedule.ts';
import { within } from './wait.ts';

/** `nigari up`, with its data folder on a disk of its own. A restore puts that folder in a new place. */
export function embeddedHome({ engine }: LaneSpec, dir: string): Home {
  const disk = mountDisk(join(dir, 'disk'));
  const project = join(dir, 'project');
  const vars = new Map<string, unknown>();
  let data = join(disk.dir, 'data');
  let db: Database | undefined;
  const flags = () => ['--data', data, '--engine', engine];
  const stateDir = () => join(data, 'state', 'default', 'app');

  // What `nigari get` prints, without starting a process ten times a second.
  function resourceOf(name: string) {
    if (!hasDatabase(data)) return undefined;
    db ??= openDatabase(data);
    return readDetails(db, { namespace: 'default', name })?.resource;
  }

  return {
    get controller() {
      return ['up', '-f', project, ...flags()];
    },
    get flags() {
      return flags();
    },
    disk,
    async declare(spec, name) {
      vars.set(name, [spec.vars, spec.approvePlan]);
      writeFileSync(join(dir, 'saving'), JSON.stringify(terraformWith(spec, name)));
      renameSync(join(dir, 'saving'), join(project, `${name}.yaml`));
    },
    async remove(name) {
      rmSync(join(project, `${name}.yaml`));
      await within(60_000, () => readyOf(resourceOf(name)?.status)?.reason === 'ManifestMissing');
    },
    async restore(withoutState) {
      const original = data;
      [data, db] = [mkdtempSync(join(disk.dir, 'data-')), undefined];
      await exec('cp', ['-a', `${original}/.`, data]);
      rmSync(original, { recursive: true });
      if (withoutState) rmSync(stateDir(), { recursive: true });
    },
    files(spec) {
      const other = join(dir, 'other.yaml');
      writeFileSync(other, JSON.stringify(terraformWith({ ...spec, path: 'project/app' })));
      return { own: project, other };
    },
    async status(name) {
      const resource = resourceOf(name);
      return isDeepStrictEqual([resource?.spec.vars, resource?.spec.approvePlan], vars.get(name))
        ? resource?.status
        : undefined;
    },
    hasJob: async () => Boolean(db && readDetails(db, { namespace: 'default', name: 'app' })?.ledger.claim),
    async state() {
      const file = join(stateDir(), 'terraform.tfstate');
      return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
    },
  };
}
