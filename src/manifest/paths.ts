import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UserError } from '../model/errors.ts';

/** The `-f` arguments as absolute paths. */
export function manifestPaths(given: string[]): string[] {
  const missing = given.find((path) => !existsSync(path));
  if (missing !== undefined) throw new UserError(`${missing}: no such file or folder.`);
  return given.map((path) => resolve(path));
}
