// People who sign commits and tags, with the real gpg and ssh-keygen.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { tempDir, writeFiles } from '../files.ts';
import { toolBin } from '../tools.ts';
import { sshKey } from './servers.ts';

/** For the PATH of whatever verifies. */
export const checkers = `${toolBin('gnupg')}:${toolBin('ssh')}`;

function signer(settings: Record<string, string>) {
  const config = Object.entries(settings).flatMap((setting) => ['-c', setting.join('=')]);
  return {
    /** As `repo.commit`. */
    commit(repo, files) {
      repo.commit(files);
      repo.git(...config, 'commit', '--quiet', '--amend', '--allow-empty', '--no-edit', '--gpg-sign');
      return repo.git('rev-parse', 'HEAD');
    },
    tag: (repo, name) => repo.git(...config, 'tag', '--sign', '--force', '--message', `Release ${name}`, name),
  };
}

export function sshSigner() {
  const { file, publicKey } = sshKey();
  const program = join(toolBin('ssh'), 'ssh-keygen');
  const settings = { 'gpg.format': 'ssh', 'gpg.ssh.program': program, 'user.signingKey': file };
  return { ...signer(settings), publicKey };
}

/** With `expired`, the key is made and used in 2020, and lasts for a day. With `subkey`, a subkey signs. */
export function pgpSigner({ expired = false, subkey = false } = {}) {
  const home = tempDir();
  const flags = `--homedir ${home} --batch --disable-dirmngr ${expired ? '--faked-system-time 20200101T000000!' : ''}`;
  const program = join(home, 'gpg');
  writeFiles(home, { gpg: `#!/bin/sh\nexec ${join(toolBin('gnupg'), 'gpg')} ${flags} "$@"\n` });
  execFileSync('chmod', ['+x', program]);
  onTestFinished(
    () => void execFileSync(join(toolBin('gnupg'), 'gpgconf'), ['--homedir', home, '--kill', 'gpg-agent']),
  );
  const gpg = (args: string[], input = '') => execFileSync(program, args, { input, encoding: 'utf8', stdio: 'pipe' });

  const usage = subkey ? 'cert' : 'sign';
  gpg(['--passphrase=', '--quick-generate-key', 'test@example.com', 'ed25519', usage, expired ? '1d' : 'never']);
  const [certificate] = readdirSync(join(home, 'openpgp-revocs.d'));
  const fingerprint = certificate.replace('.rev', '');
  if (subkey) gpg(['--passphrase=', '--quick-add-key', fingerprint, 'ed25519', 'sign']);
  const exported = () => gpg(['--armor', '--export']);
  const revocation = readFileSync(join(home, 'openpgp-revocs.d', certificate), 'utf8');
  return {
    ...signer({ 'gpg.program': program, 'user.signingKey': fingerprint }),
    publicKey: exported(),
    /** The certificate that gpg has saved for revoking the key. */
    revocation,
    /** Revokes the key, and returns it as it is then published. */
    revoke() {
      gpg(['--import'], revocation.replace(':-----', '-----'));
      return exported();
    },
  };
}
