// Downloads for sources, with failures put into words for the source's status.
import { UserError } from '../support/errors.ts';
import { sendHttp } from '../support/http/client.ts';
import { HttpError, isCertificateCode, isProtocolCode } from '../support/http/errors.ts';
import { maxRedirects } from '../support/http/redirects.ts';
import type { HttpReply, HttpRequest } from '../support/http/request.ts';
import { shownUrl } from '../support/http/url.ts';
import type { Connection } from './fetch/connection.ts';

export const downloadRetries = 2;

export interface DownloadOptions extends Connection, Pick<HttpRequest, 'receive'> {
  maxBytes: number;
  accept?: string;
  /** Sent only to the scheme, host and port of the first URL. */
  authorization?: string;
}

/** A GET that follows redirects. */
export async function httpGet(url: URL, options: DownloadOptions): Promise<HttpReply> {
  const { accept = '*/*', authorization, ...request } = options;
  const headers = { accept, ...(authorization && { authorization }) };
  try {
    return await sendHttp({ ...request, url, headers, redirects: 'any-origin', retries: downloadRetries });
  } catch (error) {
    throw error instanceof HttpError ? downloadFailure(error, options.maxBytes) : error;
  }
}

export function downloadFailure({ failure, url, message }: HttpError, maxBytes: number): UserError {
  const [shown, { origin }] = [shownUrl(url), url];
  switch (failure.type) {
    case 'too-large':
      return new UserError(`${shown} is larger than ${maxBytes / 2 ** 20} MiB. Publish something smaller.`);
    case 'proxy-refused':
      return new UserError(`The connection to ${origin} failed (${message}). Check the proxy's login and rules.`);
    case 'too-many-redirects':
      return new UserError(`${shown} redirects more than ${maxRedirects} times. Check the server's settings.`);
    case 'redirect-refused':
      return new UserError(`${shown} redirects to an address that is not HTTPS. Check the server's settings.`);
  }
  return connectionFailure(url, message, failure.type === 'connection' ? failure.code : '');
}

const closedCodes = ['ECONNRESET', 'EPIPE', 'ENOTCONN'];

/** `code` is that of the system or of TLS, and is empty for a failure that has none, such as a timeout. */
function connectionFailure({ origin, protocol }: URL, message: string, code: string): UserError {
  if (/ALERT_(\w*CERTIFICATE|UNKNOWN_CA)/.test(code)) {
    const fix = 'Put one that it trusts in tls.crt and tls.key of the Secret in certSecretRef.';
    return new UserError(`${origin} asks for a valid client certificate (${message}). ${fix}`);
  }
  // Only a server that speaks TLS sends an alert. Before TLS 1.3, no alert names a missing client certificate.
  if (code.includes('_ALERT_')) {
    const fix = 'Check its TLS settings. It may want a client certificate: see certSecretRef.';
    return new UserError(`${origin} refused the TLS handshake (${message}). ${fix}`);
  }
  if (isProtocolCode(code)) {
    return new UserError(`${origin} does not speak TLS (${message}). For plain HTTP, set insecure: true.`);
  }
  if (isCertificateCode(code)) {
    const fix =
      'Check its host name and dates, or name its authority in certSecretRef, SSL_CERT_FILE or NODE_EXTRA_CA_CERTS.';
    return new UserError(`The certificate of ${origin} is not trusted (${message}). ${fix}`);
  }
  // Many servers just close the connection of a client whose certificate they miss or distrust.
  const wasClosed = closedCodes.includes(code) && protocol === 'https:';
  const fix = `Check the address and that the server is up.${wasClosed ? ' It may want a client certificate: see certSecretRef.' : ''}`;
  return new UserError(`The connection to ${origin} failed (${message}). ${fix}`);
}
