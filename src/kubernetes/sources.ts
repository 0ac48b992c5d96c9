// Sources in a cluster: the artifacts that Flux has made or, without Flux, what nigari fetches itself.

import { join } from 'node:path';
import { idOf } from '../model/objects.ts';
import { check, formatIssue } from '../model/schema/issues.ts';
import { sourceIssues } from '../model/schema/source-issues.ts';
import {
  type GitRepositorySpec,
  type OciRepositorySpec,
  type SourceDefinition,
  sourceSpecs,
} from '../model/schema/sources.ts';
import { type Reference, sourceOf } from '../model/spec.ts';
import { type FoundSource, fetchedSource } from '../reconcile/inputs/fetched-source.ts';
import type { Objects, Sources } from '../reconcile/ports.ts';
import { openContentStore } from '../source/content-store.ts';
import { createFetchers, type FetchRecord } from '../source/fetch/fetchers.ts';
import { hasOwnPatterns, omissions } from '../source/flux/exclusions.ts';
import { revisionsByName } from '../source/include/revisions.ts';
import type { Omissions, Snapshot, SourceState } from '../source/snapshot.ts';
import { UserError } from '../support/errors.ts';
import { canonicalJson } from '../support/json.ts';
import { timestamp } from '../support/time.ts';
import { unless } from './api/api.ts';
import { type KubeObject, sourceKinds } from './api/kinds.ts';
import { annotations } from './api/names.ts';
import { servedAs } from './api/served.ts';
import type { Cluster } from './cluster.ts';
import { externalArtifacts } from './external-artifacts.ts';
import { getBundle } from './runners/bundles.ts';

type SourceKind = keyof typeof sourceKinds;
type ArtifactKind = SourceKind | 'ExternalArtifact';

interface SourceResource extends KubeObject {
  spec: unknown;
  status?: {
    artifact?: { url?: string; digest?: string; revision: string };
    observedInclude?: { repository: { name: string } }[];
    includedArtifacts?: { revision: string }[];
    conditions?: { type: string; status: string; message?: string; lastTransitionTime?: string }[];
  };
}

export interface SourceOptions {
  mode: 'flux' | 'native';
  cacheDir: string;
  trustHost: boolean;
}

/** Flux has no exclusions of its own for a bucket or an ExternalArtifact, and hands a copied layer on untouched. */
function omissionsOf(kind: ArtifactKind, spec: unknown, { view }: Snapshot): Omissions | undefined {
  const { ignore, layerSelector } = (spec ?? {}) as Partial<OciRepositorySpec>;
  if (kind === 'Bucket' || kind === 'ExternalArtifact' || layerSelector?.operation === 'copy') return undefined;
  return hasOwnPatterns(view, ignore) ? omissions.ownPatterns : omissions.defaults;
}

export function createSources(cluster: Cluster, objects: Objects, { mode, cacheDir, trustHost }: SourceOptions) {
  const store = openContentStore(join(cacheDir, 'content'));
  const records = new Map<string, FetchRecord>();
  const place = { cacheDir: join(cacheDir, 'sources'), trustHost };
  const fetchers = createFetchers({
    store,
    ...place,
    fetch: 'poll',
    records,
    onChange: cluster.notifyId,
  });
  const watchKind = (kind: SourceKind) =>
    cluster.watch<SourceResource>({
      kind: () => servedAs(cluster.api, sourceKinds[kind]),
      onChange(now, before) {
        const source = now ?? before;
        if (!source) return;
        if (!now) records.delete(idOf(kind, source.metadata));
        cluster.notify(kind, source.metadata);
      },
    });
  const informers = {
    GitRepository: watchKind('GitRepository'),
    OCIRepository: watchKind('OCIRepository'),
    Bucket: watchKind('Bucket'),
  };

  const externalArtifact = externalArtifacts<SourceResource>(cluster, {
    served: (kind) => servedAs(cluster.api, kind),
    onDelete: (id) => records.delete(id),
  });

  function fromFlux(kind: ArtifactKind, source: SourceResource, onRead: (id: string) => void): SourceState {
    const { metadata, spec, status } = source;
    const id = idOf(kind, metadata);
    const { url, digest, revision = '' } = status?.artifact ?? {};
    if (url && digest) {
      // A download that failed is repeated, so the interval matters only then.
      const artifact = { url, digest, revision, interval: '8760h' };
      const names = (status?.observedInclude ?? []).map(({ repository }) => repository.name);
      const includedRevisions = revisionsByName(names, status?.includedArtifacts ?? []);
      const state = fetchers.resolve(id, { kind: 'Artifact', spec: artifact }, { includedRevisions, onRead });
      if (state.state !== 'ready') return state;
      return { ...state, snapshot: { ...state.snapshot, omissions: omissionsOf(kind, spec, state.snapshot) } };
    }
    const why = status?.conditions?.find(({ type }) => type === 'Ready')?.message;
    const advice =
      kind === 'ExternalArtifact'
        ? 'Check the controller that is to make it.'
        : 'If Flux is not installed, run the controller with --sources native.';
    throw new UserError(`${id} has no artifact${why ? `: ${why}` : `. ${advice}`}`);
  }

  function find(kind: SourceKind, ref: Reference): FoundSource | undefined {
    const source = informers[kind].get(ref);
    if (!source) return undefined;
    const checked = check<unknown>(sourceSpecs[kind], source.spec);
    const definition = { kind, spec: source.spec } as SourceDefinition;
    const issues = 'issues' in checked ? checked.issues : sourceIssues(definition);
    const token = source.metadata.annotations?.[annotations.reconcile];
    const onState = async (state: SourceState) => {
      if (state.state !== 'fetching' && !state.refreshing) await report(kind, source, state, token);
    };
    return issues.length
      ? { problem: `${idOf(kind, ref)}: ${issues.map(formatIssue).join('; ')}`, onState }
      : { definition, token, onState };
  }

  async function stateOf(
    kind: ArtifactKind,
    ref: Reference,
    tokens: string[],
    onRead: (id: string) => void,
  ): Promise<SourceState> {
    if (kind === 'ExternalArtifact') {
      const source = externalArtifact(ref, onRead);
      return source ? fromFlux(kind, source, onRead) : { state: 'fetching' };
    }
    const source = informers[kind].get(ref);
    if (!source) throw new UserError(`spec.sourceRef: ${idOf(kind, ref)} does not exist.`);
    if (mode === 'flux') return fromFlux(kind, source, onRead);
    return fetchedSource(
      { fetchers, objects, find: (name) => find(kind, name), missing: 'does not exist' },
      ref,
      tokens,
      onRead,
    );
  }

  /** With no Flux to do it, nigari says on the source how its last fetch went. */
  async function report(
    kind: SourceKind,
    source: SourceResource,
    state: Exclude<SourceState, { state: 'fetching' }>,
    handled?: string,
  ) {
    const { metadata } = source;
    const revision = state.state === 'ready' ? state.snapshot.pinned?.revision : undefined;
    const ready =
      state.state === 'ready'
        ? { status: 'True', reason: 'Succeeded', message: `Fetched ${revision}` }
        : { status: 'False', reason: 'FetchFailed', message: state.message };
    const before = source.status?.conditions?.find(({ type, status }) => type === 'Ready' && status === ready.status);
    const condition = {
      type: 'Ready',
      ...ready,
      observedGeneration: metadata.generation,
      lastTransitionTime: before?.lastTransitionTime ?? timestamp(Date.now()),
    };
    const status = {
      observedGeneration: metadata.generation,
      lastHandledReconcileAt: handled,
      artifact: revision && { revision },
      conditions: [condition],
    };
    // An artifact with a URL is Flux's, and so is the status.
    if (source.status?.artifact?.url || canonicalJson(status) === canonicalJson(source.status)) return;
    const written = await unless(
      cluster.api.replaceStatus<SourceResource>(sourceKinds[kind], source, status),
      403,
      404,
      409,
      422,
    ).catch(() => undefined);
    if (written) informers[kind].put(written);
  }

  const sources: Sources = {
    ...place,
    store,
    recall: ({ namespace }, digest) => getBundle(cluster.api, namespace, store, digest),
    gitNames: () => informers.GitRepository.all().map(({ metadata: { namespace, name } }) => ({ namespace, name })),
    gitSpec: (name) => informers.GitRepository.get(name)?.spec as GitRepositorySpec | undefined,
    async poke(name) {
      const patch = { metadata: { annotations: { [annotations.reconcile]: new Date().toISOString() } } };
      await unless(cluster.api.patch(sourceKinds.GitRepository, name, patch), 404);
    },
    async resolve(object, tokens, onRead) {
      const [ref, kind] = [sourceOf(object), object.spec.sourceRef?.kind];
      if (!ref || !kind) throw new UserError('spec.sourceRef is required on a cluster.');
      return { ...(await stateOf(kind, ref, tokens, onRead)), path: object.spec.path ?? '' };
    },
  };

  return {
    sources,
    stop: fetchers.stop,
    fetched: () => [...records.values()].flatMap(({ artifact }) => artifact?.digest ?? []),
  };
}
