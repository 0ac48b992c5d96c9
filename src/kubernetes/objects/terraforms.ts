// The Terraform objects in the cluster, as the core sees them.

import type * as z from 'zod';
import { keyOf, nameFromKey, type ObjectName, type Terraform } from '../../model/objects.ts';
import type { Problem } from '../../model/problem.ts';
import { check, type FieldIssue, formatIssue } from '../../model/schema/issues.ts';
import { terraformIssues } from '../../model/schema/support.ts';
import { terraformSpec } from '../../model/schema/terraform.ts';
import { normalFolder } from '../../model/sets.ts';
import { dependenciesOf, linksOf, linksTo, sourceOf } from '../../model/spec.ts';
import type { Status } from '../../model/status.ts';
import { markOf } from '../../plan/downstream/preview.ts';
import { classify, isFailure } from '../../plan/status/classify.ts';
import { canonicalJson } from '../../support/json.ts';
import { unless } from '../api/api.ts';
import { type KubeObject, kinds } from '../api/kinds.ts';
import { annotations, dependantFinalizer } from '../api/names.ts';
import type { Cluster } from '../cluster.ts';
import { runnerPodOf } from '../takeover/runner-pods.ts';
import { isTerminating, orphanProblem } from './orphans.ts';
import { type TerraformResource, toTerraform } from './resource.ts';

const clusterSpec = terraformSpec.required({ sourceRef: true });

/** The group, in the cache, of a namespace's objects for one folder of one source. */
export const folderGroup = (object: Parameters<typeof sourceOf>[0], dir: string): string =>
  `in ${object.namespace} ${canonicalJson(sourceOf(object))} ${dir}`;

/** The controller adds finalizers itself. They matter to a decision only if the object is being deleted or destroyed. */
function onlyGainsFinalizers(now: TerraformResource | undefined, before: TerraformResource | undefined): boolean {
  if (!now || !before || now.metadata.deletionTimestamp || now.spec?.destroy) return false;
  const [fresh = [], old = []] = [now.metadata.finalizers, before.metadata.finalizers];
  const rest = ({ metadata: { finalizers, resourceVersion, ...metadata }, status }: TerraformResource) =>
    canonicalJson([metadata, status]);
  return fresh.length > old.length && old.every((name) => fresh.includes(name)) && rest(now) === rest(before);
}

export function watchTerraforms(
  cluster: Cluster,
  labelSelector: string | undefined,
  crossNamespace: boolean,
  obstacle: (name: ObjectName) => Problem | undefined,
) {
  const { api } = cluster;
  const reachable = (from: ObjectName, to: ObjectName) => crossNamespace || from.namespace === to.namespace;
  const dependenciesIn = (resource: TerraformResource) =>
    dependenciesOf(toTerraform(resource)).filter((to) => reachable(resource.metadata, to));

  /** Objects whose status is being written. */
  const writing = new Set<string>();
  /** Objects whose status could not be written, because of a change that has yet to arrive here. */
  const refused = new Set<string>();
  const own = cluster.watch<TerraformResource>({
    kind: kinds.Terraform,
    labelSelector,
    groupsOf: (resource) => [
      ...dependenciesIn(resource).map(keyOf),
      ...linksOf(toTerraform(resource)).filter((id) => id.startsWith('Secret/')),
      folderGroup(toTerraform(resource), normalFolder(resource.spec?.path)),
    ],
    onChange(now, before) {
      const resource = now ?? before;
      const key = resource ? keyOf(resource.metadata) : '';
      const matters = refused.delete(key) || !onlyGainsFinalizers(now, before);
      if (resource && matters && !writing.has(key)) cluster.notify('Terraform', resource.metadata);
      // A dependency's deletion may be waiting for this dependant.
      const released = before && (!now || canonicalJson(now.spec?.dependsOn) !== canonicalJson(before.spec?.dependsOn));
      if (released) for (const name of dependenciesIn(before)) cluster.notify('Terraform', name);
    },
  });
  const everyShard = !labelSelector
    ? own
    : cluster.watch<KubeObject>({
        kind: kinds.Terraform,
        metadataOnly: true,
        trim: ({ metadata: { namespace, name, uid, resourceVersion } }) => ({
          metadata: { namespace, name, uid, resourceVersion },
        }),
        onChange(now, before) {
          const other = now ?? before;
          if (before && !now) cluster.otherShards.noteGone(before.metadata);
          if (other && !own.get(other.metadata)) cluster.notify('Terraform', other.metadata);
        },
      });
  cluster.otherShards.follow({
    isElsewhere: (name) => !own.get(name) && Boolean(everyShard.get(name)),
    synced: Promise.all([own.synced, everyShard.synced]),
  });

  const resourceOf = async (name: ObjectName) =>
    own.get(name) ?? (await api.get<TerraformResource>(kinds.Terraform, name));

  /** Dependants in other shards are known by the finalizers that they have left. One that is outdated does not count. */
  async function dependingOn({ metadata }: TerraformResource): Promise<TerraformResource[]> {
    const marked = (metadata.finalizers ?? []).filter((name) => name.startsWith(dependantFinalizer));
    const claimed = await Promise.all(
      marked.map((name) => resourceOf({ namespace: metadata.namespace, name: name.slice(dependantFinalizer.length) })),
    );
    return [...own.group(keyOf(metadata)), ...claimed].flatMap((other) =>
      other && dependenciesIn(other).some((name) => keyOf(name) === keyOf(metadata)) ? [other] : [],
    );
  }

  async function readersOf(object: Terraform): Promise<ObjectName[]> {
    const resource = await resourceOf(object);
    const all = [...(resource ? await dependingOn(resource) : []), ...linksTo(object).flatMap(own.group)];
    return [...new Set(all.map(({ metadata }) => keyOf(metadata)))].sort().map(nameFromKey);
  }

  async function dependantsOf(resource: TerraformResource): Promise<string[]> {
    const { metadata } = resource;
    const depending = await dependingOn(resource);
    // Objects in a cycle would wait for each other for ever.
    const waitsForUs = (name: ObjectName, seen = new Set<string>()): boolean =>
      own
        .group(keyOf(name))
        .some(
          ({ metadata: next }) =>
            keyOf(next) === keyOf(metadata) || (!seen.has(keyOf(next)) && waitsForUs(next, seen.add(keyOf(next)))),
        );
    return [
      ...new Set(depending.filter((other) => !waitsForUs(other.metadata)).map((other) => keyOf(other.metadata))),
    ].sort();
  }

  async function get(name: ObjectName): Promise<Terraform | undefined> {
    const resource = await resourceOf(name);
    if (!resource) return undefined;
    const { metadata, status } = resource;
    const object = { ...toTerraform(resource), problem: problemIn(resource) ?? obstacle(name) };
    if (!own.get(name)) {
      // A status of an earlier generation says nothing yet. Suspension does not count, as for a dependency of this shard.
      const standing = classify({
        spec: {},
        status: status?.observedGeneration === metadata.generation ? status : undefined,
      });
      return {
        ...object,
        elsewhere: { ready: standing === 'ready', failed: isFailure(standing), mark: markOf(status) },
      };
    }
    if (!metadata.deletionTimestamp) return object;
    const isOrphaned = object.spec.destroyResourcesOnDeletion && (await isTerminating(api, metadata.namespace));
    const noted = metadata.annotations ?? {};
    // Of resources that it has adopted and never changed, only that note is left.
    const hadResources = Boolean(noted[annotations.applied] || (isOrphaned && noted[annotations.resources]));
    // The object owns that pod, so letting it go would kill an apply.
    const runner = obstacle(name) ? [`the pod ${runnerPodOf(name).name}, which may still be applying`] : [];
    const deletion = { dependants: [...(await dependantsOf(resource)), ...runner], hadResources };
    return { ...object, deletion, problem: isOrphaned ? orphanProblem(object) : object.problem };
  }

  /**
   * The controller's own status write does not trigger a reconcile, since that would double the work after a commit.
   */
  async function writeStatus(resource: TerraformResource, status: Status): Promise<boolean> {
    const { metadata } = resource;
    // A version that is ahead of the cache has not been announced yet.
    const announced = own.get(metadata) === resource;
    let written: TerraformResource | undefined;
    writing.add(keyOf(metadata));
    try {
      written = await unless(api.replaceStatus<TerraformResource>(kinds.Terraform, resource, status), 404, 409);
      if (written) own.put(written);
      else refused.add(keyOf(metadata));
      return Boolean(written);
    } finally {
      writing.delete(keyOf(metadata));
      const expected = (written ?? resource).metadata.resourceVersion;
      if (!announced || own.get(metadata)?.metadata.resourceVersion !== expected) cluster.notify('Terraform', metadata);
    }
  }

  const uidOf = async (name: ObjectName) => (everyShard.get(name) ?? (await resourceOf(name)))?.metadata.uid;

  /** From the cache alone. */
  const isLeaving = (name: ObjectName) => !everyShard.get(name) || Boolean(own.get(name)?.metadata.deletionTimestamp);

  /** An object that is gone counts as older than any other. */
  function isYounger(name: ObjectName, than: ObjectName): boolean {
    const [a = '', b = ''] = [name, than].map((each) => own.get(each)?.metadata.creationTimestamp);
    return a > b;
  }

  return { own, isLeaving, isYounger, get, writeStatus, uidOf, resourceOf, dependenciesIn, readersOf };
}

/** `value` is absent if the spec does not fit the schema. `issuesIn` finds what the schema cannot. */
export function checkSpec<Spec>(
  schema: z.ZodType<Spec>,
  spec: unknown,
  issuesIn: (spec: Spec) => FieldIssue[],
): { value?: Spec; problem?: Problem } {
  const checked = check(schema, spec);
  const issues =
    'issues' in checked
      ? checked.issues.map((issue) => ({ ...issue, path: ['spec', ...issue.path] }))
      : issuesIn(checked.value);
  return {
    value: 'value' in checked ? checked.value : undefined,
    problem: issues.length ? { reason: 'InvalidManifest', message: issues.map(formatIssue).join('\n') } : undefined,
  };
}

export const problemIn = ({ spec }: TerraformResource): Problem | undefined =>
  checkSpec(clusterSpec, spec ?? {}, terraformIssues).problem;

export type Terraforms = ReturnType<typeof watchTerraforms>;
