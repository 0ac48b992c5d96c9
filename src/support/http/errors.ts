/** Why a request got no reply that can be used. */
export type HttpFailure =
  | { type: 'connection'; code: string }
  | { type: 'timeout' }
  | { type: 'proxy-refused'; status: number }
  /** A URL or a proxy variable that cannot be used. */
  | { type: 'invalid-setting' }
  | { type: 'too-large' }
  | { type: 'too-many-redirects' }
  | { type: 'redirect-refused'; to?: URL };

/** Its message is a short phrase without a URL or a header's value, so it is safe to show. `url` may be a secret. */
export class HttpError extends Error {
  /** Private, so that a logger that prints an error's fields does not print these URLs. */
  readonly #details: { failure: HttpFailure; url: URL };

  constructor(message: string, failure: HttpFailure, url: URL) {
    super(message);
    this.#details = { failure, url };
  }

  get failure(): HttpFailure {
    return this.#details.failure;
  }

  /** The address that failed, which after a redirect is not the first one. */
  get url(): URL {
    return this.#details.url;
  }
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error ? String(error.code) : undefined;
}

/** Why a call failed, for a message that must not hold its address. Other errors' messages may quote it. */
export function reasonWithoutUrl(error: unknown): string {
  const timedOut = error instanceof HttpError ? error.failure.type === 'timeout' : codeOf(error) === 'ABORT_ERR';
  if (timedOut) return 'it timed out';
  return error instanceof HttpError ? error.message : (codeOf(error) ?? 'it failed');
}

/** Whether a connection failed because the other side does not speak TLS, or refused the handshake. */
export const isProtocolCode = (code: string): boolean => code === 'EPROTO' || code.startsWith('ERR_SSL');

export const isCertificateCode = (code: string): boolean => /CERT|SIGNATURE/.test(code);
