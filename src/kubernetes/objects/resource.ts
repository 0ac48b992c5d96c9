import type { Resource } from '../../client/client.ts';
import type { Terraform } from '../../model/objects.ts';
import { isUpstreamPreview } from '../../model/objects.ts';
import { moveCommand } from '../../model/sets.ts';
import type { Metadata } from '../api/kinds.ts';
import { annotations } from '../api/names.ts';
import { previewSpec } from '../takeover/old-plans.ts';

export interface TerraformResource extends Omit<Resource, 'metadata'> {
  metadata: Metadata & { uid: string; generation: number };
}

export function toTerraform({ metadata, spec: written = {} }: TerraformResource): Terraform {
  const spec = isUpstreamPreview(metadata) ? previewSpec(written) : written;
  const { namespace, name, uid, generation, annotations: given = {} } = metadata;
  const requests = {
    replan: given[annotations.replan],
    reconcile: given[annotations.reconcile],
    order: given[annotations.order] ?? moveCommand({ namespace, annotations: given }),
    cancel: given[annotations.cancel],
  };
  const [, job, by] = /^(\S+) (.{1,256})/.exec(given[annotations.cancelledBy] ?? '') ?? [];
  const canceller = job && by ? { job, by } : undefined;
  return { namespace, name, uid, generation, spec, labels: metadata.labels, annotations: given, requests, canceller };
}
