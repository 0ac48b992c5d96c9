// The console's users, as the API server knows them. It alone says who a token belongs to, and what they may do.
import { Agent } from 'node:https';
import type { ObjectName } from '../../model/objects.ts';
import type { Right } from '../../server/console-home.ts';
import { remembering } from '../../support/cache.ts';
import { UserError } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import { type Api, createApi, unless } from '../api/api.ts';
import type { Connection } from '../api/config.ts';
import { type Kind, kinds } from '../api/kinds.ts';
import { runName } from '../api/names.ts';

const briefly = { max: 50_000, ttl: 3000 };
const reviewPath = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';

/** Any one of these gives the right. */
function questionsFor(right: Right, { namespace, name }: Partial<ObjectName>) {
  const on = ({ apiVersion, plural }: Kind, verb: string, name?: string, subresource?: string) => ({
    group: apiVersion.replace(/\/?[^/]+$/, ''),
    resource: plural,
    subresource,
    verb,
    namespace,
    name,
  });
  const run = name && runName(name, 'latest');
  return {
    list: [on(kinds.Terraform, 'list')],
    get: [on(kinds.Terraform, 'get', name)],
    edit: [on(kinds.Terraform, 'patch', name)],
    getRun: [on(kinds.TerraformRun, 'get', run)],
    listRuns: [on(kinds.TerraformRun, 'list')],
    listSets: [on(kinds.TerraformSet, 'list')],
    approve: [on(kinds.TerraformRun, 'patch', run)],
    // No server has this subresource. It lets a role give the redacted plan without the Secrets that it is stored in.
    readPlans: [on(kinds.TerraformRun, 'get', run, 'plan'), on(kinds.Secret, 'get')],
  }[right];
}

async function nameAt(api: Api): Promise<string | undefined> {
  const name = await unless(api.whoAmI(), 401, 403);
  return name === 'system:anonymous' ? undefined : name;
}

export function createUsers(own: Connection) {
  // The controller's agent holds its client certificate, which the server would prefer to any token.
  const agent = new Agent({ keepAlive: true });
  const apiFor = (token: string) =>
    createApi({
      server: own.server,
      namespace: own.namespace,
      async requestOptions() {
        const { ca, servername, rejectUnauthorized } = await own.requestOptions();
        const trust = { ca, servername, rejectUnauthorized: rejectUnauthorized !== false };
        return { ...trust, agent, headers: { authorization: `Bearer ${token}` } };
      },
    });
  const [names, rights] = [remembering<string | undefined>(briefly), remembering<boolean>(briefly)];

  /** A proxy such as kubectl's adds credentials of its own, and would lend them to anybody. */
  let checksTokens = false;
  async function requireTokenChecks(): Promise<void> {
    checksTokens ||= own.server.startsWith('https:') && !(await nameAt(apiFor(crypto.randomUUID())));
    if (!checksTokens)
      throw new UserError('Nobody can sign in: the controller needs a direct TLS connection to the API server.');
  }

  return async (token: string) => {
    await requireTokenChecks();
    const [api, hash] = [apiFor(token), sha256(token)];
    const user = await names(hash, () => nameAt(api));
    if (!user) return undefined;

    async function review(right: Right, target: Partial<ObjectName>): Promise<boolean> {
      for (const resourceAttributes of questionsFor(right, target)) {
        const body = { spec: { resourceAttributes } };
        if ((await api.send<{ status: { allowed: boolean } }>('POST', reviewPath, { body })).status.allowed)
          return true;
      }
      return false;
    }
    const may = (right: Right, target: Partial<ObjectName>) =>
      rights(JSON.stringify([hash, right, target.namespace, target.name]), () => review(right, target));
    return { user, api, may };
  };
}
