// Keeps providers' schemas on disk, for the jobs of one namespace.

import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { isCredentialVariable } from '../../../model/credentials.ts';
import { changeMark } from '../../../support/files/change-mark.ts';
import { hasExpired, removeExpired } from '../../../support/files/expired.ts';
import { readNote } from '../../../support/files/read-file.ts';
import { sha256 } from '../../../support/hash.ts';
import { canonicalJson } from '../../../support/json.ts';
import type { DriverSetup } from '../../driver.ts';
import type { Schemas } from './ask-provider.ts';

/** `unusable`: the provider could not be asked, or the engine did not accept its answers. */
type Kept = Schemas | 'unusable';

/** A few providers make their schemas from a file or a service, which may change. */
const keptMs = 24 * 3_600_000;

/** These are for the engine or Terragrunt, or differ for each pod or job. Any other may switch a provider's features. */
const notForProviders = /^(TF_VAR_|TF_CLI_ARGS|TG_|(HOSTNAME|POD_NAME|PATH|PWD)$)/;

export function schemaKey(namespace: string, program: string, env: Record<string, string>): string {
  const settings = Object.entries(env)
    .filter(([name]) => !notForProviders.test(name))
    .map(([name, value]) => [name, isCredentialVariable(name) ? Boolean(value) : value]);
  return sha256(canonicalJson([namespace, program, changeMark(program), Object.fromEntries(settings)]));
}

export function schemaCache({ object, folders, processSettings }: DriverSetup) {
  const dir = join(folders.providersDir, '.schemas');
  const fileOf = (program: string) => join(dir, schemaKey(object.namespace, program, processSettings.env));
  return {
    get(program: string): Kept | undefined {
      const file = fileOf(program);
      return hasExpired(file, keptMs) ? undefined : readNote<{ kept: Kept }>(file).kept;
    },
    put(program: string, kept: Kept): void {
      const partial = join(dir, randomUUID());
      try {
        fs.mkdirSync(dir, { recursive: true });
        removeExpired(dir, keptMs);
        fs.writeFileSync(partial, JSON.stringify({ kept }));
        fs.renameSync(partial, fileOf(program));
      } catch {
        // The disk is full or read-only, and the next job asks again.
        if (fs.existsSync(partial)) fs.rmSync(partial);
      }
    },
  };
}
