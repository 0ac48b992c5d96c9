import { randomBytes } from 'node:crypto';
import { UserError } from '../model/errors.ts';
import { type Api, unless } from './api.ts';
import { type DataResource, kinds } from './kinds.ts';

/** The installation's key, made by whichever controller starts first. */
export async function loadPlanKey(api: Api, namespace: string): Promise<string> {
  if (process.env.NIGARI_PLAN_KEY) return process.env.NIGARI_PLAN_KEY;
  const metadata = { namespace, name: 'nigari-plan-key' };
  const fresh = { metadata, data: { key: Buffer.from(randomBytes(32).toString('hex')).toString('base64') } };
  const read = () => api.get<DataResource>(kinds.Secret, metadata);
  const secret = (await read()) ?? (await unless(api.create(kinds.Secret, fresh), 409)) ?? (await read());
  if (!secret?.data?.key)
    throw new UserError(`Secret ${namespace}/${metadata.name} has no "key". Delete it to have a new one made.`);
  return Buffer.from(secret.data.key, 'base64').toString();
}
