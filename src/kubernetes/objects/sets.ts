// TerraformSets in a cluster. Their objects are ordinary Terraform objects, which they own.

import { idOf } from '../../model/objects.ts';
import { setIssues, setSpec } from '../../model/schema/set.ts';
import type { SetReport, TerraformSet } from '../../model/sets.ts';
import { memberAnnotations, normalFolder, setApiVersion, setNameOf } from '../../model/sets.ts';
import { sourceOf } from '../../model/spec.ts';
import type { Condition } from '../../model/status.ts';
import { accessDenied } from '../../reconcile/inputs/inputs.ts';
import type { Sets, Sources } from '../../reconcile/ports.ts';
import { canonicalJson } from '../../support/json.ts';
import { timestamp } from '../../support/time.ts';
import { unless } from '../api/api.ts';
import { startInformer } from '../api/informer.ts';
import type { KubeObject } from '../api/kinds.ts';
import { kinds } from '../api/kinds.ts';
import { servedAs } from '../api/served.ts';
import type { Cluster, ClusterOptions } from '../cluster.ts';
import type { TerraformResource } from './resource.ts';
import { toTerraform } from './resource.ts';
import type { Terraforms } from './terraforms.ts';
import { checkSpec, folderGroup } from './terraforms.ts';

interface SetResource extends KubeObject {
  spec?: unknown;
  status?: { conditions?: Condition[] };
}

interface Options extends Pick<ClusterOptions, 'namespace' | 'signal' | 'onError'> {
  labelSelector?: string;
  crossNamespace: boolean;
  leading(): boolean;
}

const clusterSpec = setSpec.required({ sourceRef: true });

/** Flux and Helm would take an object with their labels for one of theirs. */
const isInherited = (label: string) =>
  !/^(kustomize|helm)\.toolkit\.fluxcd\.io\/|^app\.kubernetes\.io\/(managed-by|instance)$|^argocd\.argoproj\.io\//.test(
    label,
  );

function toSet({ metadata, spec: written = {} }: SetResource): TerraformSet {
  const { namespace, name, uid = '', generation = 0, labels = {} } = metadata;
  const { value, problem } = checkSpec(clusterSpec, written, setIssues);
  return {
    ...{ namespace, name, uid, generation },
    spec: value ?? {},
    labels: Object.fromEntries(Object.entries(labels).filter(([label]) => isInherited(label))),
    problem,
  };
}

/** Lists are cut, since status has to fit in one object. */
function statusFor({ generation }: TerraformSet, report: SetReport, before: SetResource['status']) {
  const { revision, objects, passedOver, warnings, errors } = report;
  const ready = errors.length
    ? { status: 'False', reason: 'ReconciliationFailed', message: errors.join('\n').slice(0, 20_000) }
    : { status: 'True', reason: 'Succeeded', message: `Objects: ${objects}, at ${revision}` };
  const same = before?.conditions?.find(({ status }) => status === ready.status);
  const condition = {
    type: 'Ready',
    ...ready,
    observedGeneration: generation,
    lastTransitionTime: same?.lastTransitionTime ?? timestamp(Date.now()),
  };
  return {
    observedGeneration: generation,
    conditions: [condition],
    revision,
    objects,
    passedOver: passedOver.slice(0, 100),
    warnings: warnings.slice(0, 20),
  };
}

export function createSets(cluster: Cluster, { own }: Terraforms, sources: Sources, options: Options): Sets {
  const { api } = cluster;
  const { namespace, labelSelector, signal, onError } = options;
  // Nothing waits for it to be listed: after an upgrade, the CRD or the right to read it may come later.
  const sets = startInformer<SetResource>(api, {
    ...{ namespace, labelSelector, signal, onError },
    kind: () => servedAs(api, kinds.TerraformSet),
    onChange(now, before) {
      const essence = (set?: SetResource) =>
        canonicalJson(set && [set.metadata.uid, set.metadata.generation, set.metadata.labels]);
      const changed = now ?? before;
      if (changed && essence(now) !== essence(before)) cluster.notify('TerraformSet', changed.metadata);
    },
  });

  return {
    list: () => sets.all().map(({ metadata }) => ({ namespace: metadata.namespace, name: metadata.name })),
    get(name) {
      const resource = options.leading() ? sets.get(name) : undefined;
      return resource && !resource.metadata.deletionTimestamp ? toSet(resource) : undefined;
    },
    async source(set, onRead) {
      const ref = sourceOf(set);
      if (ref && ref.namespace !== set.namespace && !options.crossNamespace) throw accessDenied(idOf(ref.kind, ref));
      return sources.resolve({ ...set, spec: { sourceRef: set.spec.sourceRef }, requests: {} }, [], onRead);
    },
    async neighbours(set) {
      // The cache has only this shard's objects.
      const all = labelSelector ? await api.list<TerraformResource>(kinds.Terraform, set.namespace) : own.all();
      return all
        .filter(({ metadata }) => metadata.namespace === set.namespace)
        .map((resource) => {
          const object = toTerraform(resource);
          const keeper = setNameOf(object);
          return {
            object: resource.metadata.deletionTimestamp
              ? { ...object, deletion: { dependants: [], hadResources: false } }
              : object,
            dir: folderGroup(object, '') === folderGroup(set, '') ? normalFolder(object.spec.path) : undefined,
            standing: keeper === undefined ? 'explicit' : keeper === set.name ? 'own' : 'other',
          };
        });
    },
    versionOf(name) {
      const metadata = own.get(name)?.metadata;
      return metadata && `${metadata.uid} ${metadata.generation}`;
    },
    async write(set, { name, spec, labels, annotations }) {
      const { apiVersion, kind } = kinds.Terraform;
      const ownerReferences = [
        { apiVersion: setApiVersion, kind: 'TerraformSet', name: set.name, uid: set.uid, controller: true },
      ];
      const metadata = { namespace: set.namespace, name, labels, annotations, ownerReferences };
      own.put(
        await api.apply<TerraformResource>(
          kinds.Terraform,
          metadata,
          { apiVersion, kind, metadata, spec },
          false,
          'nigari-set',
        ),
      );
    },
    async setVanished(name, vanished) {
      const patch = { metadata: { annotations: { [memberAnnotations.vanished]: vanished ? 'true' : null } } };
      const written = await unless(api.patch<TerraformResource>(kinds.Terraform, name, patch), 404);
      if (written) own.put(written);
    },
    async release({ namespace, name }) {
      await api.remove(kinds.Terraform, { namespace, name });
    },
    async report(set, report) {
      const resource = sets.get(set);
      const status = statusFor(set, report, resource?.status);
      if (!resource || canonicalJson(status) === canonicalJson(resource.status)) return;
      sets.put(await api.replaceStatus<SetResource>(kinds.TerraformSet, resource, status));
    },
  };
}
