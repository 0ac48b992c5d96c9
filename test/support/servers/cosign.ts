// Signs artifacts with the real cosign, which is kept from Sigstore's public services.
import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { tempDir, writeFiles } from '../files.ts';
import { runProgram } from '../processes.ts';
import { toolBin } from '../tools.ts';
import { serve } from './artifacts.ts';

const offline = ['--use-signing-config=false', '--tlog-upload=false', '--allow-http-registry', '--yes'];

/** A new key pair: cosign's own kind, or one that is imported from the arguments of `generateKeyPairSync`. */
export async function cosignSigner(...kind) {
  const dir = tempDir();
  const prefix = join(dir, 'cosign');
  // Node closes a CONNECT that nobody listens for, so this proxy forwards nothing.
  const fence = await serve((_, response) => response.writeHead(403).end());
  let tunnels = 0;
  fence.server.on('connect', (_, socket) => {
    tunnels++;
    socket.destroy();
  });
  const env = { HOME: dir, COSIGN_PASSWORD: '', HTTPS_PROXY: fence.url, HTTP_PROXY: fence.url };
  async function cosign(...args: string[]) {
    await runProgram(join(toolBin('cosign'), 'cosign'), args, env);
    expect(tunnels + fence.requests.length, 'calls to outside hosts').toBe(0);
  }

  if (kind.length) {
    writeFiles(dir, { own: generateKeyPairSync(...kind).privateKey.export({ type: 'pkcs8', format: 'pem' }) });
    await cosign('import-key-pair', '--key', join(dir, 'own'), '--output-key-prefix', prefix);
  } else {
    await cosign('generate-key-pair', '--output-key-prefix', prefix);
  }
  const key = ['--key', `${prefix}.key`, ...offline];
  return {
    publicKey: readFileSync(`${prefix}.pub`, 'utf8'),
    sign: (reference: string, form: 'bundle' | 'tag') =>
      cosign('sign', ...key, `--new-bundle-format=${form === 'bundle'}`, reference),
    attest(reference: string) {
      writeFiles(dir, { report: '{"passed":false}' });
      return cosign('attest', ...key, '--predicate', join(dir, 'report'), reference);
    },
  };
}
