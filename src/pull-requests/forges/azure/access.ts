// Write access is the permission "Contribute", which Azure DevOps works out from the groups that an identity is in.
import * as z from 'zod';
import type { Api } from '../client/api.ts';
import { ignore, path } from '../client/http.ts';
import { AccessUnknown, type User } from '../forge.ts';
import { ghost } from '../shared.ts';
import { listOf } from './schemas.ts';

/** The security namespace of Git repositories has this ID everywhere. */
const gitNamespace = '2e9eb7ed-3c0a-47d4-87c1-0ffdd275fd87';
const contribute = 4;

const identity = z.object({ descriptor: z.string(), isActive: z.boolean().optional() }).nullable();
const effective = z.object({ effectiveAllow: z.number().default(0), effectiveDeny: z.number().default(0) });
const accessList = z.object({ acesDictionary: z.record(z.string(), z.object({ extendedInfo: effective.optional() })) });

/** `token` names the repository in the security namespace. */
export async function azureMayWrite(api: Api, identities: Api, token: string, { id }: User): Promise<boolean> {
  if (id === ghost.id) return false;
  // A token that lacks a scope gets a 401.
  const unknown = (error: unknown): never => {
    ignore(401, 403, 404)(error);
    throw new AccessUnknown('the scopes Identity (Read) and Security (Manage)');
  };
  const [found] = await identities.get(path`/_apis/identities?identityIds=${id}`, listOf(identity)).catch(unknown);
  if (!found || found.isActive === false) return false;
  const query = path`token=${token}&descriptors=${found.descriptor}&includeExtendedInfo=true`;
  const lists = await api.get(`/_apis/accesscontrollists/${gitNamespace}?${query}`, listOf(accessList)).catch(unknown);
  const entries = lists.flatMap(({ acesDictionary }) => Object.entries(acesDictionary));
  const own = entries.find(([descriptor]) => descriptor.toLowerCase() === found.descriptor.toLowerCase());
  const { effectiveAllow = 0, effectiveDeny = 0 } = own?.[1].extendedInfo ?? {};
  return (effectiveAllow & ~effectiveDeny & contribute) !== 0;
}
