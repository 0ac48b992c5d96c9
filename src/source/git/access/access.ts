import type { GitSource } from '../source.ts';
import type { Remote } from '../url.ts';
import { httpAccess } from './http.ts';
import { sshAccess } from './ssh.ts';
import type { Access, PrivateFile } from './types.ts';

/** These keys verify the server and are not credentials, so they may be used with any host. */
const trustKeys = ['ca.crt', 'caFile', 'known_hosts'];

const networkVariables =
  /^(PATH|TMPDIR|GIT_EXEC_PATH|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR)|(https?|all|no)_proxy)$/i;

/** The GIT_ variables that are passed on. Others could select a repository, as inside a hook, or log credentials. */
const hostGitVariables = /^GIT_(CONFIG_|SSH|SSL_|PROXY_SSL_|HTTP_|EXEC_PATH$)/;

/** `remote` may be a submodule's or an LFS server's. It gets the credentials only if it has the source's origin. */
export function accessTo(remote: Remote, sourceRemote: Remote, source: GitSource, file: PrivateFile): Access {
  const isSourceOrigin = remote.origin === sourceRemote.origin;
  const entries = Object.entries(source.secret ?? {});
  const secret = Object.fromEntries(
    entries.filter(([key, value]) => value.length && (isSourceOrigin || trustKeys.includes(key))),
  );
  const access: Access = {
    url: remote.url,
    env: {
      ...hostEnv(source.trustHost),
      LC_ALL: 'C',
      GIT_ALLOW_PROTOCOL: source.trustHost ? 'http:https:ssh:file' : 'http:https:ssh',
      GIT_ATTR_NOSYSTEM: '1',
      GIT_NO_REPLACE_OBJECTS: '1',
      GIT_TERMINAL_PROMPT: '0',
      GIT_ASKPASS: '',
      SSH_ASKPASS_REQUIRE: 'never',
      GCM_INTERACTIVE: 'never',
    },
    config: [
      ['core.hooksPath', '/dev/null'],
      ['core.fsmonitor', 'false'],
      ['fetch.unpackLimit', '1'],
      // Git streams such a file, and does not hold it in memory.
      ['core.bigFileThreshold', '16m'],
      ['fetch.writeCommitGraph', 'false'],
      // Should nigari be killed, nothing else would end a git that waits on a silent server.
      ['http.lowSpeedLimit', '1'],
      ['http.lowSpeedTime', String(Math.ceil(source.timeoutMs / 1000) + 5)],
    ],
    secrets: [],
  };
  if (remote.transport === 'file') return access;
  const extra =
    remote.transport === 'ssh'
      ? sshAccess(remote, secret, source.trustHost, file)
      : httpAccess(
          { ...remote, login: remote.login ?? (isSourceOrigin ? sourceRemote.login : undefined) },
          secret,
          file,
        );
  return { ...extra, env: { ...access.env, ...extra.env }, config: [...access.config, ...extra.config] };
}

function hostEnv(trusted: boolean): NodeJS.ProcessEnv {
  const only = (keep: (name: string) => boolean) =>
    Object.fromEntries(Object.entries(process.env).filter(([name]) => keep(name)));
  if (trusted) return only((name) => !name.startsWith('GIT_') || hostGitVariables.test(name));
  // With HOME merely unset, curl would still find ~/.netrc through the password database.
  return { ...only((name) => networkVariables.test(name)), HOME: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };
}
