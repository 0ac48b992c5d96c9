// Gets the folder ready for the engine to upload it.

import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type Service, ServiceError } from '../engine/cloud/api.ts';
import { backendFile } from '../model/job.ts';
import type { Context } from './context.ts';
import { place } from './workspace/placed-files.ts';

/** The override may hold the token, and the service sets a backend of its own. Variables go whatever is ignored. */
const ownRules = `\n# Added by nigari\n${backendFile}\n!generated.auto.tfvars.json\n!zzz-nigari-*\n`;

/** The engine uploads from as far above the module as the workspace's working directory is deep. */
function uploadRoot({ job, host, session }: Context, { workspace }: Service): string {
  const inner = posix.join('/', workspace.attributes['working-directory'] ?? '', '/');
  const dir = posix.join('/', job.inputs.dir, '/');
  if (inner === '/') return session.cwd;
  if (dir.endsWith(inner)) return join(host.workDir, dir.slice(0, -inner.length));
  const detail = `It is "${inner.slice(1, -1)}", and the module is at "${job.inputs.dir}". Set it to that path, or clear it.`;
  throw new ServiceError('plan', "The workspace's working directory is not the module's folder", detail);
}

export async function withUpload<T>(context: Context, service: Service, work: () => Promise<T>): Promise<T> {
  const { job, host, session } = context;
  const ignoreFile = join(uploadRoot(context, service), '.terraformignore');
  // The `remote` backend refuses -var-file. These names load last and in order, as the flag's files would.
  const copies = (job.inputs.varFiles ?? []).map((path, index) => {
    const name = `zzz-nigari-${String(index).padStart(3, '0')}.auto.tfvars${path.endsWith('.json') ? '.json' : ''}`;
    place(context, join(session.cwd, name), readFileSync(join(host.workDir, path)));
    return join(session.cwd, name);
  });
  // A runner that was killed has left its rules in the file.
  const rules = existsSync(ignoreFile) ? readFileSync(ignoreFile, 'utf8').replace(ownRules, '') : '';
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
