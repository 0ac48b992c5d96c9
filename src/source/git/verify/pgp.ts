// OpenPGP signatures, checked by gpg with a key ring that holds only the Secret's keys.
import { mkdirSync } from 'node:fs';
import { type CheckPlace, runChecker } from './program.ts';

/**
 * The armoured key blocks in a text. gpg would read past the marks that comment a key out, so a block has to start its
 * line, or follow another, or the colon with which gpg saves a revocation certificate.
 */
export const pgpKeysIn = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .join('\n')
    .split(/(?<=^:?|-----)(?=-----BEGIN )/m)
    .filter((block) => block.startsWith('-----BEGIN PGP PUBLIC KEY BLOCK-----'));

const faults: Record<string, (key: string) => string> = {
  NO_PUBKEY: (key) => `is signed by the PGP key ${key}, which is not trusted`,
  REVKEYSIG: (key) => `is signed by the PGP key ${key}, which is revoked`,
  EXPKEYSIG: (key) => `is signed by the PGP key ${key}, which has expired`,
  EXPSIG: (key) => `has an expired signature by the PGP key ${key}`,
  BADSIG: (key) => `does not match its signature by the PGP key ${key}`,
};

/** Why the signature does not count, if it does not. */
export async function pgpFault(payload: Buffer, signature: string, keys: string[], { scratch, signal }: CheckPlace) {
  const home = scratch.newPath();
  mkdirSync(home, { mode: 0o700 });
  // No agent is started, and nothing asks a key server.
  const flags = ['--homedir', home, '--batch', '--no-options', '--no-autostart', '--disable-dirmngr'];
  const gpg = (args: string[], input: Buffer) =>
    runChecker('gpg', [...flags, '--trust-model', 'always', '--status-fd', '1', ...args], input, signal);
  // One file for each, so that a damaged key does not take the others with it.
  const files = keys.map((key) => scratch.write(`${key}\n`));
  // Twice, since gpg drops a revocation certificate that comes before its key.
  if (keys.length) await gpg(['--import', ...files, ...files], Buffer.alloc(0));

  const { ok, stdout, complaint } = await gpg(['--verify', scratch.write(signature), '-'], payload);
  const status = [...stdout.matchAll(/^\[GNUPG:\] (\w+) ?(\w*)/gm)].map(([, word = '', key = '']) => ({ word, key }));
  const count = (wanted: string) => status.filter(({ word }) => word === wanted).length;
  // gpg succeeds for an expired or revoked key too, so the status decides.
  const fault = status.map(({ word, key }) => faults[word]?.(key)).find(Boolean);
  const isGood = ok && count('GOODSIG') === 1 && count('VALIDSIG') === 1;
  return fault ?? (isGood ? undefined : `has a signature that gpg does not accept (${complaint})`);
}
