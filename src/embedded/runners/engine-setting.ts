// The engine and the environment that the command line gives an object.
import { passEnv, pickEnv } from '../../engine/cli/environment.ts';
import { defaultCacheDir, locateEngine } from '../../engine/install/locate.ts';
import type { EngineSetting, WantedEngine } from '../../model/inputs/engine.ts';
import { idOf, type ObjectName, type Terraform } from '../../model/objects.ts';
import { workspaceOf } from '../../model/spec.ts';
import { UserError } from '../../support/errors.ts';
import type { Database } from '../store/database.ts';
import { readRow } from '../store/objects.ts';

const settingsOf = (db: Database, name: ObjectName) => readRow(db, idOf('Terraform', name))?.settings;

export const passedEnv = (db: Database, name: ObjectName) =>
  passEnv(process.env, settingsOf(db, name)?.passEnv ?? []).env;

export async function engineSetting(
  db: Database,
  options: { engine?: string; onNote(line: string): void },
  object: Terraform,
  { name, version, choice }: WantedEngine,
): Promise<EngineSetting> {
  const settings = settingsOf(db, object);
  const passed = passEnv(process.env, settings?.passEnv ?? [], workspaceOf(object.spec));
  if (passed.refusals.length) throw new UserError(passed.refusals.join('\n'));
  const where = { env: process.env, cacheDir: defaultCacheDir(process.env), onProgress: options.onNote };
  const engine = await locateEngine(name ?? options.engine ?? settings?.engine, { ...where, version, choice });
  // Passed credentials change from one shell to the next, and do not count as inputs. Variables do.
  const env = pickEnv(passed.env, ['TF_VAR_*']);
  return { engine, env, backendSettings: settings?.backendConfig, warnings: passed.warnings };
}
