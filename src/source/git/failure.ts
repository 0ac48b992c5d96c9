import { UserError } from '../../support/errors.ts';
import type { Access } from './access/types.ts';

/** Git ran and failed. `detail` is what it said, without credentials. */
export class GitFailure extends UserError {
  constructor(
    message: string,
    readonly detail: string,
    readonly exitCode: number | null,
  ) {
    super(message);
  }
}

const fixes: [RegExp, string][] = [
  [/unknown option: --config-env/, 'Install Git 2.31 or later.'],
  [/ssh: (command )?not found|cannot run ssh/, 'Install the OpenSSH client.'],
  [
    /Host key verification failed/,
    "Put the server's current host key in known_hosts of the secretRef Secret; ssh-keyscan prints it.",
  ],
  [
    /Permission denied \(|Load key/,
    'Put a private key that may read the repository in identity of the secretRef Secret, and its passphrase in password.',
  ],
  [
    /CONNECT tunnel failed|from proxy after CONNECT|resolve proxy|SOCKS5|returned error: 407/,
    "Check the proxy's address and login, and that it may reach the server.",
  ],
  [
    /Authentication failed|could not read (Username|Password)|returned error: 40[13]/,
    'Put a username and password, or a bearerToken, that may read the repository in the secretRef Secret.',
  ],
  [/returned error: 30\d/, 'A token or client certificate does not follow redirects. Set url to the final address.'],
  [
    /certificate|\bSSL\b|\bTLS\b|gnutls/i,
    "Put the server's CA in ca.crt of the secretRef Secret, and tls.crt and tls.key if it asks for a client certificate.",
  ],
  // A server hangs up on a client whose certificate it misses. curl's words depend on the moment that it notices.
  [
    /access 'https:.*': (Recv failure|Send failure|Failed sending|Empty reply|getpeername\(\) failed)/,
    'The server closed the connection. If it asks for a client certificate, put tls.crt and tls.key in the secretRef Secret.',
  ],
  [/dubious ownership/, 'Run as the owner of the repository, or add it to safe.directory in the git configuration.'],
  [/not found|not appear to be a git repo/i, 'Check the url, and that the credentials may read the repository.'],
  [/resolve host|connect|timed out/i, 'Check the url, and that this machine can reach the server.'],
  [/couldn't find remote ref/, 'Push the branch, or correct ref.'],
];

const boilerplate = /^(Please make sure you have|and the repository exists|fatal: Could not read from remote|@@@|$)/;

export function gitFailure(access: Pick<Access, 'url' | 'secrets'>, stderr: string, code: number | null): GitFailure {
  const said = redact(stderr, access.secrets)
    .split(/[\r\n]+/)
    .map((line) => line.replace(/\p{Cc}/gu, '').trim())
    .filter((line) => !boilerplate.test(line))
    .map((line) => line.replace(/^(fatal|error): /, '').replace(/\.$/, ''));
  const detail = said.slice(-6).join('; ').slice(-1000) || `git ended with ${code === null ? 'a signal' : code}`;
  const fix = fixes.find(([pattern]) => pattern.test(stderr))?.[1] ?? 'Check the url, ref and credentials.';
  return new GitFailure(`Cannot fetch ${access.url}: ${detail}. ${fix}`, detail, code);
}

/** A server can echo what it was sent, and the machine's own URL rewrites can hold a login. */
function redact(text: string, secrets: string[]): string {
  return secrets
    .filter((secret) => secret !== '')
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, '***'), text)
    .replace(/(https?:\/\/)[^/\s]*@/g, '$1');
}
