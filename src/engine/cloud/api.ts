// The API of Terraform Cloud and Enterprise, for what the engines have no command for.
import { messageOf } from '../../support/errors.ts';
import { sendHttp } from '../../support/http/client.ts';
import type { HttpReply } from '../../support/http/request.ts';
import { shortMaxWaitMs } from '../../support/http/retry.ts';
import { EngineError } from '../formats/diagnostics.ts';
import type { CloudConfig } from './config.ts';
import { askedWaitMs, type Waiter, withinRateLimit } from './rate-limit.ts';

export interface Resource<Attributes> {
  id: string;
  attributes: Attributes;
  relationships?: Record<string, { data?: { id: string; type: string } | null } | undefined>;
}

export type Workspace = Resource<{
  'execution-mode'?: string;
  operations?: boolean;
  'auto-apply'?: boolean;
  'working-directory'?: string | null;
  'vcs-repo'?: object | null;
  locked?: boolean;
}>;

export interface Service {
  config: CloudConfig;
  workspace: Workspace;
  /** Whether plans and applies run on the service's machines or agents. */
  runsRemotely: boolean;
  /** The API's version, such as 2.6. */
  version: string;
  get<T>(path: string): Promise<T>;
  post<T>(path: string, document: object): Promise<T>;
  /** Takes a path in the API, or an address that the API gave. */
  download(path: string): Promise<Buffer>;
  upload(address: string, content: Buffer): Promise<void>;
}

/** The service gave no answer, or not the one that was needed. */
export class ServiceError extends EngineError {
  constructor(
    command: EngineError['command'],
    summary: string,
    detail = '',
    readonly status?: number,
  ) {
    super(command, [{ summary, detail }]);
  }

  get passing(): boolean {
    return this.status === undefined || this.status === 429 || this.status >= 500;
  }
}

const retries = 3;
const idleTimeoutMs = 30_000;

export async function connect(
  config: CloudConfig,
  env: Record<string, string>,
  command: 'plan' | 'apply',
  waiter: Waiter,
): Promise<Service> {
  const { hostname, organization, token } = config;
  if (!token) {
    const advice = 'Give it by cliConfigSecretRef, a TF_TOKEN_ variable or spec.cloud.token.';
    throw new ServiceError(command, `nigari has no token for ${hostname}`, advice);
  }
  let base = new URL(`https://${hostname}/`);

  // Logs and uploads are at signed addresses. These get no token, and their paths are secrets.
  const isInApi = (url: URL) => url.href.startsWith(base.href);

  async function call(method: string, path: string, body?: Buffer): Promise<HttpReply> {
    const url = new URL(path, base);
    const unreachable = (why: string) => new ServiceError(command, `The connection to ${url.host} failed`, why);
    if (url.protocol !== 'https:') throw unreachable('its URL is not HTTPS');
    const headers = {
      'content-type': method === 'PUT' ? 'application/octet-stream' : 'application/vnd.api+json',
      ...(isInApi(url) ? { authorization: `Bearer ${token}` } : {}),
    };
    const redirects = method === 'GET' ? 'any-origin' : undefined;
    const request = { url, method, headers, body, env, idleTimeoutMs, retries, keepsCredentials: isInApi };
    const send = () => sendHttp({ ...request, redirects, askedWaitMs, maxWaitMs: shortMaxWaitMs });
    const reply = await withinRateLimit(send, waiter).catch((error: unknown) => {
      throw unreachable(messageOf(error));
    });
    const { status } = reply;
    if (status < 300) return reply;
    const asked = isInApi(reply.url) ? `${method} ${reply.url.pathname}` : method;
    const hint = [401, 403, 404].includes(status) ? ' Check the token and its permissions on the workspace.' : '';
    const summary = `${reply.url.host} answered ${status} to ${asked}`;
    throw new ServiceError(command, summary, reasonsIn(reply) + hint, status);
  }

  const parse = ({ body }: HttpReply) => (body.length ? JSON.parse(body.toString()) : undefined);
  const get = async <T>(path: string): Promise<T> => parse(await call('GET', path))?.data;

  const services = parse(await call('GET', '.well-known/terraform.json'));
  base = new URL(String(services?.['tfe.v2'] ?? '/api/v2/').replace(/\/?$/, '/'), base);
  const owner = `organizations/${encodeURIComponent(organization)}`;
  const [ping, entitlements, workspace] = await Promise.all([
    call('GET', 'ping'),
    get<Resource<{ operations?: boolean }>>(`${owner}/entitlement-set`),
    get<Workspace>(`${owner}/workspaces/${encodeURIComponent(config.workspace)}`),
  ]);
  const { 'execution-mode': mode, operations } = workspace.attributes;
  return {
    config,
    workspace,
    runsRemotely: Boolean(entitlements.attributes.operations && (mode ? mode !== 'local' : operations)),
    version: ping.headers['tfp-api-version'] ?? '',
    get,
    post: async (path, document) => parse(await call('POST', path, Buffer.from(JSON.stringify(document))))?.data,
    download: async (path) => (await call('GET', path)).body,
    upload: async (address, content) => void (await call('PUT', address, content)),
  };
}

function reasonsIn({ body }: HttpReply): string {
  try {
    const errors: { title?: string; detail?: string }[] = JSON.parse(body.toString()).errors;
    return errors.map(({ title, detail }) => detail ?? title).join('; ');
  } catch {
    return '';
  }
}
