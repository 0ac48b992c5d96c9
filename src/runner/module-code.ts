import * as fs from 'node:fs';
import { join } from 'node:path';
import { isCode } from './workspace/workdir.ts';

/** Whether any of a module's configuration files has this text, be it in a comment. */
export function codeMatches(folder: string, pattern: RegExp): boolean {
  const files = fs.readdirSync(folder).flatMap((name) => (isCode(name) ? join(folder, name) : []));
  return files.some((file) => fs.statSync(file).isFile() && pattern.test(fs.readFileSync(file, 'utf8')));
}
