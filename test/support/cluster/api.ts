import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import type { Cluster } from './cluster.ts';

export class ApiError extends Error {
  readonly status: number;
  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** One request as the admin, at a fraction of the cost of starting kubectl. PATCH is a JSON merge patch. */
export function api<T>(cluster: Cluster, method: string, path: string, body?: object): Promise<T> {
  const payload = body ? JSON.stringify(body) : '';
  const headers = {
    authorization: `Bearer ${cluster.token}`,
    'content-type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
    'content-length': Buffer.byteLength(payload),
  };
  return new Promise((resolve, reject) => {
    request(`${cluster.url}${path}`, { method, headers, ca: readFileSync(cluster.caFile) }, (response) => {
      const { statusCode = 0 } = response;
      text(response)
        .then((reply) => {
          if (statusCode >= 300) throw new ApiError(statusCode, `${method} ${path}: ${reply}`);
          return response.headers['content-type'] === 'application/json' ? JSON.parse(reply) : reply;
        })
        .then(resolve, reject);
    })
      .on('error', reject)
      .end(payload);
  });
}

export async function serviceAccountToken(cluster: Cluster, namespace: string, name: string, spec: object = {}) {
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
  const body = { spec: { expirationSeconds: 86_400, ...spec } };
  return (await api<{ status: { token: string } }>(cluster, 'POST', path, body)).status.token;
}
