// The certificate authorities that HTTPS calls trust.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';

/** Settings of one server. */
export interface TlsSettings {
  /** Trusted in place of the usual authorities. */
  ca?: Buffer;
  /** Trusted beside them. */
  extraCa?: string[];
  cert?: Buffer;
  key?: Buffer;
}

const systemBundles = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

/** The files and folders whose certificates are trusted besides Node's. `engineEnv` is as `env` in a request. */
export function caPaths(engineEnv?: NodeJS.ProcessEnv): string[] {
  const { SSL_CERT_FILE: file, SSL_CERT_DIR: dirs = '' } = engineEnv ?? process.env;
  // The engines trust the system's bundle by default, so a server that they reach must be reachable for nigari too.
  const defaults = engineEnv ? systemBundles : [];
  return [...(file ? [file] : defaults), ...dirs.split(':')].filter((path) => existsSync(path));
}

export function lacksCaFile(env = process.env): boolean {
  return Boolean(env.SSL_CERT_FILE && !existsSync(env.SSL_CERT_FILE));
}

/** Changes when one of the paths is replaced or written to. */
export const versionOf = (paths: string[]): string =>
  paths.map((path) => `${path} ${statSync(path, { throwIfNoEntry: false })?.ctimeMs}`).join();

/** For the `ca` option of TLS. With nothing to add it is undefined, which leaves Node's own settings in force. */
export function trustedCertificates(paths: string[], extraCa: string[] = []): string[] | undefined {
  if (!paths.length && !extraCa.length) return undefined;
  // The `ca` option replaces all that Node would trust, so that is listed again.
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  const texts = [...paths.flatMap(filesAt), ...(extra ? [extra] : [])].map(textOf);
  return [...new Set([...rootCertificates, ...texts.flatMap(certificatesIn), ...extraCa])];
}

export const certificatesIn = (text: string): string[] =>
  text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];

function filesAt(path: string): string[] {
  try {
    return readdirSync(path).map((name) => join(path, name));
  } catch {
    return [path];
  }
}

/** As in Go, what cannot be read is skipped: a folder of certificates often holds other things too. */
function textOf(file: string): string {
  try {
    return statSync(file).isFile() ? readFileSync(file, 'utf8') : '';
  } catch {
    return '';
  }
}
