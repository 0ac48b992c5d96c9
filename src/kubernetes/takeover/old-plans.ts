import type { Terraform } from '../../model/objects.ts';
import type { TerraformSpec } from '../../model/schema/terraform.ts';
import { workspaceOf } from '../../model/spec.ts';
import { type Api, metadataOnly } from '../api/api.ts';
import { type KubeObject, kinds } from '../api/kinds.ts';
import { labels, labelValue } from '../api/names.ts';

/** Deletes the plans that tofu-controller stored. tfctl would join their chunks with those of nigari's plans. */
export async function dropOldPlans(api: Api, { namespace, name, spec }: Terraform): Promise<void> {
  const names = [name, `${name}.json`];
  const selector = `infra.contrib.fluxcd.io/plan-name in (${names.map(labelValue).join()})`;
  for (const kind of [kinds.Secret, kinds.ConfigMap]) {
    const labelled = await api.list<KubeObject>(kind, namespace, selector, metadataOnly(true));
    // Older releases set no labels.
    const named = await Promise.all(
      names.map((it) => api.get<KubeObject>(kind, { namespace, name: `tfplan-${workspaceOf(spec)}-${it}` })),
    );
    for (const { metadata } of [...labelled, ...named.flatMap((it) => it ?? [])]) {
      const owned = metadata.ownerReferences?.some((owner) => owner.kind === 'Terraform' && owner.name === name);
      if (owned && metadata.annotations?.savedPlan && !metadata.labels?.[labels.owner])
        await api.remove(kind, metadata);
    }
  }
}

/** A Branch Planner object runs a pull request's code on the real object's state, so it may only ever plan. */
export const previewSpec = ({ writeOutputsToSecret, tfstate, ...spec }: TerraformSpec): TerraformSpec => ({
  ...spec,
  planOnly: true,
  force: false,
  destroyResourcesOnDeletion: false,
});
