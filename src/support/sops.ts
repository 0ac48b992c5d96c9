// Decrypts with the real `sops`. Content goes through pipes, and never into a file.

import { spawnSync } from 'node:child_process';
import { hasCode, messageOf, UserError } from './errors.ts';
import { isRecord } from './json.ts';

export type SopsFormat = 'yaml' | 'json' | 'binary' | 'dotenv' | 'ini';

export interface SopsRequest {
  content: string;
  input: SopsFormat;
  output: SopsFormat;
  /** For a document that another tool has rearranged. Each value is still authenticated by itself. */
  ignoreMac?: boolean;
  env: NodeJS.ProcessEnv;
}

/** Whether a parsed document has the metadata that `sops` adds. */
export const isSopsDocument = (value: unknown): value is { sops: { mac: string } } & Record<string, unknown> =>
  isRecord(value) && isRecord(value.sops) && typeof value.sops.mac === 'string';

export const isSopsText = (text: string): boolean => /\b(sops_)?mac"?\s*[:=]\s*"?ENC\[AES256_GCM,/.test(text);

export class SopsMissing extends UserError {}

/** `name` names the content in the error. */
export function sopsDecrypt(name: string, { content, input, output, ignoreMac, env }: SopsRequest): string {
  const args = ['decrypt', '--input-type', input, '--output-type', output, ...(ignoreMac ? ['--ignore-mac'] : [])];
  // Away from any `.sops.yaml`, which matters only for encrypting.
  const options = { input: content, env, cwd: '/', encoding: 'utf8', timeout: 60_000, maxBuffer: 2 ** 26 } as const;
  const { status, stdout, stderr, error } = spawnSync('sops', args, options);
  if (status === 0) return stdout;
  if (hasCode(error, 'ENOENT')) throw new SopsMissing(`${name} is encrypted with SOPS. Put sops on the PATH.`);
  const said = (stderr || messageOf(error)).replace(/\s*\n[\s|-]*/g, ' ').replace(/ Recovery failed.*/, '');
  throw new UserError(`sops cannot decrypt ${name}: ${said.trim().slice(0, 600)}`);
}
