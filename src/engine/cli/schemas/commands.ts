// Runs `show` and `state pull` without starting or hashing providers, which takes seconds for a large one. Whatever
// goes wrong on that way, the command is then run as usual.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DriverSetup } from '../../driver.ts';
import type { EngineSession } from '../process.ts';
import { askProvider, type Schemas } from './ask-provider.ts';
import { schemaCache } from './cache.ts';
import { installedProviders } from './installed.ts';
import { narrowed } from './narrow.ts';
import { reattachVariable, withSchemas } from './serve.ts';

type Command<T> = (session: EngineSession) => Promise<T>;

/**
 * Only for a folder in which a plan has just been made: the engine has then checked each provider's program against
 * the lock file, so it may be started.
 */
export function withKeptSchemas<T>(
  setup: DriverSetup,
  session: EngineSession,
  isUsed: (type: string) => boolean,
  command: Command<T>,
): Promise<T> {
  const cache = schemaCache(setup);
  async function schemasOf(program: string, socketDir: string): Promise<Partial<Schemas>> {
    const kept = cache.get(program);
    if (kept) return kept;
    const asked = await askProvider(session, program, socketDir).catch(() => ({}));
    session.signal.throwIfAborted();
    cache.put(program, asked);
    return asked;
  }
  const served: { address: string; program: string; schemas: Schemas }[] = [];
  async function quickly(socketDir: string): Promise<T> {
    // In turn, since a large provider takes more than 500 MB.
    for (const { address, program } of installedProviders(session.cwd)) {
      const { protocol, answers } = await schemasOf(program(), socketDir);
      if (protocol && answers)
        served.push({ address, program: program(), schemas: narrowed({ protocol, answers }, isUsed) });
    }
    return withSchemas(session, socketDir, served, command);
  }
  return orAsUsual(session, quickly, async () => {
    const result = await command(session);
    // Only their schemas can have been at fault, and the next job need not find that out again.
    for (const { program } of served) cache.put(program, {});
    return result;
  });
}

export function withoutProviders<T>(session: EngineSession, command: Command<T>): Promise<T> {
  const schemas: Schemas = { protocol: 5, answers: {} };
  const providers = installedProviders(session.cwd).map(({ address }) => ({ address, schemas }));
  const quickly = (socketDir: string) => withSchemas(session, socketDir, providers, command);
  return orAsUsual(session, quickly, () => command(session));
}

async function orAsUsual<T>(
  session: EngineSession,
  quickly: (socketDir: string) => Promise<T>,
  usual: () => Promise<T>,
) {
  if (session.env[reattachVariable] || !installedProviders(session.cwd).length) return usual();
  let socketDir: string | undefined;
  try {
    // The path of a socket has about 100 bytes at most, so it cannot be in the object's own folder.
    socketDir = mkdtempSync(join(tmpdir(), 'nigari-'));
    return await quickly(socketDir);
  } catch {
    return await usual();
  } finally {
    if (socketDir) rmSync(socketDir, { recursive: true, force: true });
  }
}
