// Reads and writes state through the engine.

import * as fs from 'node:fs';
import { join, resolve } from 'node:path';
import type { DriverSetup, StateAccess } from '../driver.ts';
import { readState } from '../formats/state.ts';
import { storedState } from '../stored/read.ts';
import { forceUnlock, pullState, pushState, removeFromState } from './commands.ts';
import { decrypt, encrypt } from './encryption.ts';
import { recordedBackend } from './init/data-folder.ts';
import type { EngineSession } from './process.ts';
import { withoutProviders } from './schemas/commands.ts';

export function stateAccess(setup: DriverSetup, session: EngineSession, ownFile: string | undefined): StateAccess {
  const { workspace } = setup.inputs;
  const uninterruptible = { ...session, signal: new AbortController().signal };

  return {
    backend: () => ({ ...recordedBackend(session.cwd), workspace, cwd: session.cwd, env: session.env }),
    async read() {
      const stored = ownFile ? readIfThere(ownFile) : inLocalBackend(session, workspace);
      // Encrypted state has no list of resources, and only the engine can read it.
      const text = stored?.includes('"resources"') ? stored : await withoutProviders(uninterruptible, pullState);
      return { ...readState(text), text, stored };
    },
    pull: () => withoutProviders(session, pullState).then(String),
    async readStored() {
      const { type = 'local', config = {} } = recordedBackend(session.cwd);
      return storedState(type, { ...session, config, workspace });
    },
    write(text, force) {
      const file = join(setup.folders.privateDir, 'pushed.tfstate');
      setup.place(file, text);
      return pushState(session, file, force);
    },
    remove: (addresses) => removeFromState(session, addresses),
    unlock: (id) => forceUnlock(session, id),
    encrypt: (state) => encrypt(setup, uninterruptible, state),
    decrypt: (content) => decrypt(setup, uninterruptible, content),
  };
}

const readIfThere = (file: string) => (fs.existsSync(file) ? fs.readFileSync(file) : undefined);

/** The file of a module's own `local` backend. The engine has to convert one of an earlier format. */
function inLocalBackend({ cwd }: EngineSession, workspace: string): Buffer | undefined {
  const { type, config } = recordedBackend(cwd);
  const path = type === 'local' && workspace === 'default' ? config?.path : undefined;
  const content = typeof path === 'string' && path ? readIfThere(resolve(cwd, path)) : undefined;
  return content && /^\{\s*"version": ?4,/.test(content.toString('utf8', 0, 30)) ? content : undefined;
}
