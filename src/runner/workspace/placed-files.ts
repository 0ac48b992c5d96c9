// Files that exist only for the length of a job: variables, mapped Secrets, the CLI's configuration.

import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { readIfPresent } from '../../support/files/read-file.ts';
import { type Bytes, partsOf } from '../../support/large/bytes.ts';
import type { RunnerHost } from '../host.ts';

const listFile = ({ privateDir }: RunnerHost) => join(privateDir, 'placed.json');

export const placedFiles = (host: RunnerHost): string[] =>
  readIfPresent(listFile(host))?.split('\0').filter(Boolean) ?? [];

/** The file is listed before it is written, so that the next job removes it even after a kill. */
export function place(host: RunnerHost, file: string, content: string | Bytes): void {
  fs.appendFileSync(listFile(host), `${file}\0`);
  fs.mkdirSync(dirname(file), { recursive: true });
  // The source may have a symlink by this name.
  fs.rmSync(file, { force: true });
  fs.writeFileSync(file, '', { mode: 0o600 });
  for (const part of typeof content === 'string' ? [content] : partsOf(content)) fs.appendFileSync(file, part);
}

export function removePlaced(host: RunnerHost): void {
  for (const file of [...placedFiles(host), listFile(host)]) fs.rmSync(file, { force: true });
}
