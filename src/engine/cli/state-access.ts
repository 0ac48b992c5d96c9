// Reads and writes state through the engine.

import * as fs from 'node:fs';
import { join } from 'node:path';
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
      const stored = ownFile && fs.existsSync(ownFile) ? fs.readFileSync(ownFile) : undefined;
      // Encrypted state has no list of resources, and only the engine can read it.
      const text = stored?.includes('"resources"')
        ? stored
        : (await withoutProviders(uninterruptible, pullState)).subarray();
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
