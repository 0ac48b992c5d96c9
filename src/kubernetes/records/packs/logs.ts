// A job's log is in the job's Secret and, once its result is recorded, in its object's pack if that has room.

import type { ObjectName } from '../../../model/objects.ts';
import { type Api, unless } from '../../api/api.ts';
import { type DataResource, kinds } from '../../api/kinds.ts';
import { jobName, labels, labelValue } from '../../api/names.ts';
import { logOf } from '../../runners/job-secret.ts';
import { expand } from '../chunks.ts';
import { latestRunOf, type RunResource } from '../run-resource.ts';
import { packName } from './pack.ts';

/** The controller writes the pack before it deletes the job's Secret, so in this order a log is never missed. */
export async function readJobLog(api: Api, object: ObjectName, job: string): Promise<string> {
  const { namespace } = object;
  const name = jobName(job);
  const secret = await api.get<DataResource>(kinds.Secret, { namespace, name });
  if (secret) return logOf(secret);
  const entry = (await ownPack(api, object))?.data?.[name] ?? (await inEarlierPacks(api, object, name));
  const log = entry && (await expand(Buffer.from(entry, 'base64')).catch(() => undefined));
  return log?.toString() ?? '';
}

async function ownPack(api: Api, object: ObjectName): Promise<DataResource | undefined> {
  const uid = (await api.get<RunResource>(kinds.TerraformRun, latestRunOf(object)))?.status?.owner;
  return uid ? api.get(kinds.Secret, { namespace: object.namespace, name: packName(uid) }) : undefined;
}

/** Those from before a rename or a restore, which only a user who may list Secrets can find. */
async function inEarlierPacks(api: Api, { namespace, name }: ObjectName, key: string): Promise<string | undefined> {
  const selector = `${labels.record}=pack,${labels.terraform}=${labelValue(name)}`;
  const packs = await unless(api.list<DataResource>(kinds.Secret, namespace, selector), 403);
  return packs?.find(({ data }) => data?.[key])?.data?.[key];
}
