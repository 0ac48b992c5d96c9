// `tfctl replan` asks by writing status, and then prints the plan as soon as status names one.
import type { Ledger } from '../../model/records/ledger.ts';
import { readyOf, type Status } from '../../model/status.ts';
import { type Api, unless } from '../api/api.ts';
import { kinds } from '../api/kinds.ts';
import { annotations } from '../api/names.ts';
import type { TerraformResource } from './resource.ts';

const tokenPrefix = 'tfctl-';

/** Turns such a status into a request that outlasts it. Nothing is returned if the object has changed meanwhile. */
export async function keepReplanRequest(api: Api, resource: TerraformResource): Promise<TerraformResource | undefined> {
  if (String(readyOf(resource.status)?.reason) !== 'ReplanRequested') return resource;
  const { resourceVersion } = resource.metadata;
  const metadata = { resourceVersion, annotations: { [annotations.replan]: tokenPrefix + resourceVersion } };
  return unless(api.patch<TerraformResource>(kinds.Terraform, resource.metadata, { metadata }), 404, 409);
}

/** Names no plan until the request is answered, or tfctl would print the old one. */
export function whileReplanning(status: Status, { metadata }: TerraformResource, { answer }: Ledger): Status {
  const token = metadata.annotations?.[annotations.replan];
  const open = token?.startsWith(tokenPrefix) && token !== answer?.token;
  return open ? { ...status, plan: { ...status.plan, pending: undefined } } : status;
}
