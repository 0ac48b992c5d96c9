// Keeps a pod from being evicted while it writes state. The Eviction API, which every drain goes through, asks only
// PodDisruptionBudgets. The cluster autoscaler and Karpenter read annotations before they choose a node.

import { structureIn } from '../../../support/json.ts';
import { type Api, unless } from '../../api/api.ts';
import { kinds } from '../../api/kinds.ts';
import { annotations, labels } from '../../api/names.ts';
import type { Pod } from '../pod-health.ts';

const safeToEvict = 'cluster-autoscaler.kubernetes.io/safe-to-evict';

/** Without it the autoscaler keeps a pod that has an emptyDir, or an owner of a kind that it does not know. */
export const evictable = { [safeToEvict]: 'true' };
const notEvictable = { [safeToEvict]: 'false', 'karpenter.sh/do-not-disrupt': 'true' };

export const isProtected = ({ metadata }: Pod): boolean => annotations.protected in (metadata.annotations ?? {});

/** A budget that counts replicas would need an owner that can be scaled. One for a single pod does not. */
const budgetFor = ({ metadata: { namespace, name, uid = '' } }: Pod) => ({
  metadata: {
    namespace,
    name,
    labels: { 'app.kubernetes.io/created-by': 'nigari' },
    ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name, uid }],
  },
  spec: { minAvailable: 1, selector: { matchLabels: { [labels.runner]: name } } },
});

/**
 * Returns the pod as it is once the budget holds, so the caller sees an eviction that came first. The annotation is
 * written before the budget and removed after it, so that no budget is forgotten after a kill.
 */
export async function protect(api: Api, pod: Pod, withBudget: boolean): Promise<Pod | undefined> {
  const noted = pod.metadata.annotations ?? {};
  const before = Object.fromEntries(Object.keys(notEvictable).map((key) => [key, noted[key] ?? null]));
  const marks = { ...notEvictable, [annotations.protected]: noted[annotations.protected] ?? JSON.stringify(before) };
  const marked = await unless(api.patch<Pod>(kinds.Pod, pod.metadata, { metadata: { annotations: marks } }), 404);
  if (!marked || !withBudget) return marked;
  await unless(api.create(kinds.PodDisruptionBudget, budgetFor(pod)), 409);
  return api.get<Pod>(kinds.Pod, pod.metadata);
}

/** Gives the pod back the annotations that it had, which may be its template's. */
export async function unprotect(api: Api, { metadata }: Pod, withBudget: boolean): Promise<Pod | undefined> {
  const { namespace, name } = metadata;
  // A controller that makes no budgets may lack the right, but an earlier one may have left a budget.
  await unless(api.remove(kinds.PodDisruptionBudget, { namespace, name }), ...(withBudget ? [] : [403]));
  const before = structureIn(metadata.annotations?.[annotations.protected] ?? '') as object | undefined;
  const patch = { metadata: { annotations: { ...before, [annotations.protected]: null } } };
  return unless(api.patch<Pod>(kinds.Pod, metadata, patch), 404);
}
