export class HttpError extends Error {
  readonly status: number;
  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

/** Rejects with the server's own words if it refuses. */
export async function request(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch(() => {
    throw new HttpError('nigari does not answer. Is it still running?', 0);
  });
  if (response.ok) return response;
  const body: { error?: string } = await response.json().catch(() => ({}));
  throw new HttpError(body.error ?? `The server answered with status ${response.status}.`, response.status);
}

/** Another site's page cannot send these headers, which is how the server knows that the request is ours. */
export const post = (path: string, body: object = {}, user?: string): Promise<Response> =>
  request(path, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      'x-nigari-request': '1',
      ...(user !== undefined && { 'x-nigari-user': encodeURIComponent(user) }),
    },
    body: JSON.stringify(body),
  });
