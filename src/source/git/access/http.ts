import { rootCertificates } from 'node:tls';
import { UserError } from '../../../support/errors.ts';
import type { Remote } from '../url.ts';
import type { Access, PrivateFile, Secret } from './types.ts';

const credentialHelper = `!answer() { printf 'username=%s\\npassword=%s\\n' "$NIGARI_GIT_USERNAME" "$NIGARI_GIT_PASSWORD"; }; answer`;

export function httpAccess(remote: Remote, secret: Secret, file: PrivateFile): Access {
  const access: Access = { url: remote.url, env: {}, config: [], secrets: [] };
  const { env, config, secrets } = access;
  const token = secret.bearerToken && oneLine('bearerToken', secret.bearerToken);
  const login = secret.username || secret.password ? secret : remote.login;

  if (token || login) {
    // The machine's helpers would answer first, and would be asked to store the password.
    config.push(['credential.helper', ''], [`http.${remote.url}.extraHeader`, '']);
  }
  if (token) {
    config.push([`http.${remote.url}.extraHeader`, `Authorization: Bearer ${token}`]);
    secrets.push(token);
  } else if (login) {
    const username = oneLine('username', login.username || 'git');
    const password = oneLine('password', login.password ?? '');
    // A helper, unlike a header, is not consulted for another host after a redirect.
    config.push([`credential.${remote.origin}.helper`, credentialHelper]);
    Object.assign(env, { NIGARI_GIT_USERNAME: username, NIGARI_GIT_PASSWORD: password });
    // Some hosts take the token as the user name, with no password or a fixed one.
    if (!password || username.length >= 20) secrets.push(username);
    secrets.push(password, Buffer.from(`${username}:${password}`).toString('base64'));
  }

  const ca = secret['ca.crt'] ?? secret.caFile;
  // As in Flux, the CA adds to the public ones, which a submodule on another host may need.
  if (ca) env.GIT_SSL_CAINFO = file([ca, ...rootCertificates].join('\n'));

  const { 'tls.crt': certificate, 'tls.key': key } = secret;
  if (certificate && key) {
    const [certFile, keyFile] = [file(certificate), file(key)];
    Object.assign(env, { GIT_SSL_CERT: certFile, GIT_SSL_KEY: keyFile });
    // git-lfs reads these only from the configuration.
    config.push([`http.${remote.origin}/.sslCert`, certFile], [`http.${remote.origin}/.sslKey`, keyFile]);
  } else if (certificate || key) throw new UserError('The Git Secret has only one of tls.crt and tls.key. Give both.');

  // Git would present these to whichever host a redirect names.
  if (token || certificate) config.push([`http.${remote.url}.followRedirects`, 'false']);
  return access;
}

/** Drops the line end that `echo` leaves in a Secret. One further in would start another header or field. */
function oneLine(key: string, value: string | Buffer): string {
  const text = value.toString().replace(/\r?\n$/, '');
  if (/[\r\n\0]/.test(text)) throw new UserError(`The Git ${key} holds a line break or a null byte. Remove it.`);
  return text;
}
