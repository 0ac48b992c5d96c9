// SSH signatures, checked by ssh-keygen.
import { type CheckPlace, runChecker } from './program.ts';

const publicKey = /(?:^|\s)((?:ssh|ecdsa|sk)-[\w@.-]+)\s+(AAAA[A-Za-z0-9+/]+={0,2})(?=\s|$)/;

/** What narrows the trust in a key. It is not enforced, so the key must not be trusted without it. */
const limit = /valid-(after|before)=|expiry-time=|@revoked|cert-authority/i;

function keyOn(line: string): string | undefined {
  const found = publicKey.exec(line);
  return found && !limit.test(line.slice(0, found.index)) ? found.slice(1).join(' ') : undefined;
}

/** The keys of a text in `authorized_keys` form, without options and comments. As in Flux, one bad line voids it. */
export function sshKeysIn(text: string): string[] {
  const lines = text.split('\n').filter((line) => !/^\s*(#|$)/.test(line));
  const keys = lines.flatMap((line) => keyOn(line) ?? []);
  return keys.length === lines.length ? keys : [];
}

/** Why the signature does not count, if it does not. */
export async function sshFault(payload: Buffer, signature: string, keys: string[], { scratch, signal }: CheckPlace) {
  const signers = scratch.write(keys.map((key) => `trusted ${key}\n`).join(''));
  const signed = ['-n', 'git', '-s', scratch.write(signature)];
  const run = (...args: string[]) => runChecker('ssh-keygen', ['-Y', ...args, ...signed], payload, signal);
  if ((await run('verify', '-f', signers, '-I', 'trusted')).ok) return undefined;

  const { ok, stdout, complaint } = await run('check-novalidate');
  const key = /SHA256:\S+/.exec(stdout)?.[0];
  return ok && key
    ? `is signed by the SSH key ${key}, which is not trusted`
    : `has a signature that ssh-keygen does not accept (${complaint})`;
}
