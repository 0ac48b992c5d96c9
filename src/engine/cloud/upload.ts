// Gets the folder ready for the engine to upload it.

import { rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { backendFile } from '../../model/job.ts';
import { readIfPresent } from '../../support/files/read-file.ts';
import { varFileCopies } from '../cli/input-files.ts';
import { ServiceError } from './api.ts';
import type { Remote } from './workspace.ts';

/** The override may hold the token, and the service sets a backend of its own. Variables go whatever is ignored. */
const ownRules = `\n# Added by nigari\n${backendFile}\n!generated.auto.tfvars.json\n!zzz-nigari-*\n`;

/** The engine uploads from as far above the module as the workspace's working directory is deep. */
function uploadRoot({ setup: { inputs, folders }, session, service: { workspace } }: Remote): string {
  const inner = posix.join('/', workspace.attributes['working-directory'] ?? '', '/');
  const dir = posix.join('/', inputs.dir, '/');
  if (inner === '/') return session.cwd;
  if (dir.endsWith(inner)) return join(folders.workDir, dir.slice(0, -inner.length));
  const detail = `It is "${inner.slice(1, -1)}", and the module is at "${inputs.dir}". Set it to that path, or clear it.`;
  throw new ServiceError('plan', "The workspace's working directory is not the module's folder", detail);
}

export async function withUpload<T>(remote: Remote, work: () => Promise<T>): Promise<T> {
  const { setup, session } = remote;
  const ignoreFile = join(uploadRoot(remote), '.terraformignore');
  // The `remote` backend refuses -var-file.
  const copies = varFileCopies(setup, 'zzz-nigari-').map(({ path, content }) => {
    setup.place(join(session.cwd, path), content);
    return join(session.cwd, path);
  });
  // A runner that was killed has left its rules in the file.
  const rules = readIfPresent(ignoreFile)?.replace(ownRules, '') ?? '';
  const setRules = (text: string) => {
    rmSync(ignoreFile, { force: true });
    if (text) writeFileSync(ignoreFile, text);
  };
  setRules(rules + ownRules);
  try {
    return await work();
  } finally {
    setRules(rules);
    for (const copy of copies) rmSync(copy, { force: true });
  }
}
