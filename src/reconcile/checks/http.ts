import * as http from 'node:http';
import * as https from 'node:https';

const replyLimit = 4 * 2 ** 20;

/** One request, with no redirects. Without a body it is a GET, and the reply's own body is not read. */
export function call(
  url: string,
  options: https.RequestOptions,
  timeoutMs: number,
  body?: string,
): Promise<{ status: number; body: string }> {
  return new Promise((resolve, reject) => {
    const target = new URL(url);
    const sending =
      body === undefined ? {} : { method: 'POST', headers: { ...options.headers, 'content-type': 'application/json' } };
    const settings = { ...options, ...sending, agent: false, signal: AbortSignal.timeout(timeoutMs) };
    const request = (target.protocol === 'http:' ? http : https).request(target, settings, (response) => {
      const status = response.statusCode ?? 0;
      let text = '';
      if (body === undefined) {
        resolve({ status, body: '' });
        response.destroy();
        return;
      }
      response
        .setEncoding('utf8')
        .on('error', reject)
        .on('end', () => resolve({ status, body: text }));
      response.on('data', (chunk: string) => {
        text += chunk;
        if (text.length > replyLimit)
          request.destroy(Object.assign(new Error(), { code: 'a reply of more than 4 MiB' }));
      });
    });
    request.on('error', reject).end(body);
  });
}

/** Why a call failed, without its address, which may come from a sensitive output. */
export function faultOf(error: unknown): string {
  const code = error instanceof Error && 'code' in error ? String(error.code) : 'it failed';
  return code === 'ABORT_ERR' ? 'it timed out' : code;
}
