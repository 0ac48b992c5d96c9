// The keys for `spec.decryption`, from a Secret that is laid out as for Flux.

import type { InputSpec } from '../../model/roles.ts';
import type { SourceView } from '../../source/tree.ts';
import { isSopsText } from '../../support/sops.ts';
import type { DataReader } from './data-reader.ts';
import { inputFailure } from './data-reader.ts';

/** The environment in which `sops` finds them. */
export async function resolveDecryption(
  { decryption }: InputSpec,
  data: DataReader,
): Promise<Record<string, string> | undefined> {
  if (!decryption?.secretRef) return decryption && {};
  const field = 'decryption.secretRef';
  const secret = await data.open(field, 'Secret', decryption.secretRef);
  const env: Record<string, string> = {};
  for (const key of secret.keys) {
    const text =
      secret
        .take(key)
        ?.text.replace(/^\ufeff/, '')
        .replaceAll('\r\n', '\n')
        .trim() ?? '';
    if (key.endsWith('.agekey')) env.SOPS_AGE_KEY = [env.SOPS_AGE_KEY, text].filter(Boolean).join('\n');
    else if (key === 'sops.vault-token') env.VAULT_TOKEN = text;
    else if (key === 'sops.gcp-kms') env.GOOGLE_CREDENTIALS = text;
    else if (/\.asc$|^sops\./.test(key))
      throw inputFailure(
        field,
        `the key "${key}" is not supported. Use an age key, or give the runner an identity that may decrypt`,
      );
  }
  if (!Object.keys(env).length)
    throw inputFailure(field, 'the Secret has no key that ends in .agekey, and no sops.vault-token or sops.gcp-kms');
  return env;
}

/** Whether any of the files is encrypted. Without `spec.decryption`, that is an error. */
export function hasEncrypted(view: SourceView, varFiles: string[], { decryption }: InputSpec): boolean {
  const encrypted = varFiles.find((path) => view.kind(path) === 'file' && isSopsText(view.read(path).toString()));
  if (encrypted && !decryption)
    throw inputFailure('tfVarsFiles', `${encrypted} is encrypted with SOPS. Set spec.decryption`);
  return encrypted !== undefined;
}
