// Runs `show` and `state pull` without starting or hashing providers, which takes seconds for a large one. If that
// way fails, the command is run as usual.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { DriverSetup } from '../../driver.ts';
import { EngineError } from '../../formats/diagnostics.ts';
import type { EngineSession } from '../process.ts';
import { askProvider, type Schemas } from './ask-provider.ts';
import { schemaCache } from './cache.ts';
import { installedProviders } from './installed.ts';
import { narrowed } from './narrow.ts';
import { reattachVariable, UnansweredCall, withSchemas } from './serve.ts';

type Command<T> = (session: EngineSession) => Promise<T>;

/** Whether an error of the engine may come from the providers' absence. */
export const aboutProviders = /provider|plugin|schema/i;

const providersToServe = ({ env, cwd }: EngineSession) => (env[reattachVariable] ? [] : installedProviders(cwd));

/**
 * Only for a folder in which a plan has just been made: the engine has then checked each provider's program against
 * the lock file, so it may be started.
 */
export async function withKeptSchemas<T>(
  setup: DriverSetup,
  session: EngineSession,
  isUsed: (type: string) => boolean,
  command: Command<T>,
): Promise<T> {
  const installed = providersToServe(session);
  if (!installed.length) return command(session);
  const cache = schemaCache(setup);
  async function ask(program: string, socketDir: string) {
    const asked = await askProvider(session, program, socketDir).catch(() => 'unusable' as const);
    session.signal.throwIfAborted();
    cache.put(program, asked);
    return asked;
  }
  const served: { address: string; program: string; schemas: Schemas }[] = [];
  try {
    return await inSocketDir(async (socketDir) => {
      // In turn, since a large provider takes more than 500 MB.
      for (const { address, program } of installed) {
        const schemas = program && (cache.get(program) ?? (await ask(program, socketDir)));
        if (schemas && schemas !== 'unusable') served.push({ address, program, schemas: narrowed(schemas, isUsed) });
      }
      return withSchemas(session, socketDir, served, command);
    });
  } catch (error) {
    const result = await command(session);
    // The engine has failed with these schemas and not without them. The next job need not find that out again.
    if (error instanceof EngineError || error instanceof UnansweredCall)
      for (const { program } of served) cache.put(program, 'unusable');
    return result;
  }
}

export async function withoutProviders<T>(session: EngineSession, command: Command<T>): Promise<T> {
  const installed = providersToServe(session);
  if (!installed.length) return command(session);
  const schemas: Schemas = { protocol: 5, answers: {} };
  const providers = installed.map(({ address }) => ({ address, schemas }));
  try {
    return await inSocketDir((socketDir) => withSchemas(session, socketDir, providers, command));
  } catch (error) {
    // A backend that is down must not be waited for twice.
    if (error instanceof EngineError && error.explained && !error.says(aboutProviders)) throw error;
    return command(session);
  }
}

/** The path of a socket has about 100 bytes at most, so it cannot be in the object's own folder. */
async function inSocketDir<T>(work: (socketDir: string) => Promise<T>): Promise<T> {
  const socketDir = mkdtempSync(join(tmpdir(), 'nigari-'));
  return work(socketDir).finally(() => rmSync(socketDir, { recursive: true, force: true }));
}
