// How a source's server is reached, from the Secrets in certSecretRef and proxySecretRef.
import { createSecureContext } from 'node:tls';
import { UserError } from '../../support/errors.ts';
import type { HttpRequest } from '../../support/http/request.ts';
import { certificatesIn, type TlsSettings } from '../../support/http/trust.ts';
import type { FetchOptions } from './options.ts';
import { textOf } from './secrets.ts';

export type Connection = Pick<HttpRequest, 'tls' | 'proxy'> & { signal: AbortSignal };

export const connectionOf = ({ certSecret, proxySecret, signal }: FetchOptions): Connection => ({
  signal,
  tls: certSecret && tlsIn(certSecret),
  proxy: proxySecret && { url: proxyIn(proxySecret), variable: 'proxySecretRef' },
});

/** Flux still takes the older name of each key. */
export function tlsIn(secret: Record<string, Buffer>): TlsSettings {
  const refuse = (fault: string) => new UserError(`The Secret in certSecretRef ${fault}`);
  const read = (name: string, older: string) => textOf(secret[name]).trim() || textOf(secret[older]).trim();
  const [ca, cert, key] = [read('ca.crt', 'caFile'), read('tls.crt', 'certFile'), read('tls.key', 'keyFile')];
  if (Boolean(cert) !== Boolean(key)) throw refuse('has only one of tls.crt and tls.key. Give both.');
  if (!ca && !cert) throw refuse('has neither ca.crt, nor tls.crt and tls.key. Add what the server needs.');
  const extraCa = certificatesIn(ca);
  if (ca && !extraCa.length) throw refuse('has no certificate in ca.crt. Give it in PEM form.');
  if (!cert) return { extraCa };
  try {
    createSecureContext({ cert, key });
  } catch {
    throw refuse(
      'has a tls.crt and tls.key that are no pair. Give both in PEM form, and the key without a passphrase.',
    );
  }
  return { extraCa, cert: Buffer.from(cert), key: Buffer.from(key) };
}

const maxAddressChars = 2048;

/** The proxy's URL with its login. No message quotes the address, since it may hold a password. */
export function proxyIn(secret: Record<string, Buffer>): URL {
  const address = textOf(secret.address).trim();
  const url = address.length <= maxAddressChars && URL.canParse(address) ? new URL(address) : undefined;
  if (!url?.hostname || !['http:', 'https:', 'socks5:'].includes(url.protocol) || /%(?![\da-f]{2})/i.test(url.href)) {
    const forms = 'http://host:port, https://host:port or socks5://host:port';
    throw new UserError(`The Secret in proxySecretRef has no valid address. Write it as ${forms}.`);
  }
  const [username = '', password = ''] = [secret.username, secret.password].map((value) =>
    encodeURIComponent(textOf(value).replace(/\n$/, '')),
  );
  if (password && !username)
    throw new UserError('The Secret in proxySecretRef has a password but no username. Add it.');
  return username ? Object.assign(url, { username, password }) : url;
}
