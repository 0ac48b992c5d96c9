import { UserError } from '../../../support/errors.ts';
import { shellWord } from '../../../support/process/shell.ts';
import type { Remote } from '../url.ts';
import type { Access, PrivateFile, Secret } from './types.ts';

const askpass = `#!/bin/sh\nprintf '%s\\n' "$NIGARI_SSH_PASSPHRASE"\n`;

const sshPath = (path: string) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;

export function sshAccess(remote: Remote, secret: Secret, trustHost: boolean, file: PrivateFile): Access {
  const access: Access = { url: remote.url, env: {}, config: [], secrets: [] };
  const { identity, known_hosts: knownHosts, password } = secret;
  if (!trustHost && !(identity && knownHosts)) {
    throw new UserError(
      `Cannot fetch ${remote.url}: SSH needs identity and known_hosts in the secretRef Secret. ` +
        "The identity is used only for the host of the source's url.",
    );
  }
  if (!identity && !knownHosts) return access;

  const options = [
    'StrictHostKeyChecking=yes',
    'UpdateHostKeys=no',
    'PreferredAuthentications=publickey',
    'NumberOfPasswordPrompts=1',
    // A shared connection would skip both the host check and the key.
    'ControlPath=none',
    'ConnectTimeout=60',
    'ServerAliveInterval=30',
  ];
  if (!remote.root.includes('@')) options.push('User=git');
  if (knownHosts) options.push(`UserKnownHostsFile=${sshPath(file(knownHosts))}`, 'GlobalKnownHostsFile=/dev/null');
  if (identity) {
    // OpenSSH rejects a key without its last line end, which YAML's `|-` strips.
    const key = file(`${identity.toString().replaceAll('\r', '').trim()}\n`);
    options.push(`IdentityFile=${sshPath(key)}`, 'IdentitiesOnly=yes', 'IdentityAgent=none');
  }
  if (identity && password) {
    const passphrase = password.toString().replace(/[\r\n\0].*/s, '');
    access.env = { SSH_ASKPASS: file(askpass, 0o700), SSH_ASKPASS_REQUIRE: 'force', NIGARI_SSH_PASSPHRASE: passphrase };
    access.secrets.push(passphrase);
  } else {
    options.push('BatchMode=yes');
  }
  const command = ['ssh', ...(trustHost ? [] : ['-F', '/dev/null']), ...options.flatMap((option) => ['-o', option])];
  Object.assign(access.env, { GIT_SSH_COMMAND: command.map(shellWord).join(' '), GIT_SSH_VARIANT: 'ssh' });
  return access;
}
