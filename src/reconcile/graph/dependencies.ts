// What an object's dependencies mean for it.

import { idOf, keyOf, type ObjectName, type Terraform } from '../../model/objects.ts';
import { hasVanished, proposedIn } from '../../model/sets.ts';
import { dependenciesOf } from '../../model/spec.ts';
import { basisOf } from '../../plan/downstream/preview.ts';
import type { DependenciesFact } from '../../plan/facts.ts';
import { isFailure, type Standing } from '../../plan/status/classify.ts';
import { accessDenied } from '../inputs/inputs.ts';
import { describeCycle } from './cycles.ts';
import { describeMissing } from './missing.ts';
import { type Upstream, upstreamOf } from './upstream.ts';

/** All that a dependant needs to know of a dependency, and of those above it. */
export interface DependencyView {
  standing: Standing;
  busy: boolean;
  /** A cycle that it is in or depends on. */
  cycle?: string[];
  /** Its destroy is planned, or it waits for nothing else than such a destroy. Its outputs hold meanwhile. */
  awaitsDestroy?: boolean;
  destroyed?: boolean;
  /** It is at work on a plan, an apply or a preview, without which its dependants cannot be previewed. */
  unsettled?: boolean;
  lapsed?: string[];
  /** As `markOf` its status. */
  mark?: string;
  upstream?: Upstream;
}

export interface DependencyLookup {
  crossNamespace: boolean;
  get(name: ObjectName): Promise<Terraform | undefined>;
  /** The objects among which to look for the one that a missing dependency was meant to be. */
  existing(): ObjectName[];
  view(object: Terraform): Promise<DependencyView>;
}

export interface Dependencies extends Pick<DependencyView, 'cycle' | 'unsettled' | 'upstream'> {
  fact: DependenciesFact;
  /** Present if one is not ready. */
  basis?: string;
  /** All that are not ready await a destroy. */
  behindDestroy?: boolean;
}

export const independent: Dependencies = { fact: { busy: false } };

/** A rollout's steps lapse at once, so only the last few can still matter. */
const lapsedLimit = 20;

export const joinLapsed = (...lists: (string[] | undefined)[]): string[] | undefined => {
  const all = [...new Set(lists.flatMap((list) => list ?? []))].slice(-lapsedLimit);
  return all.length ? all : undefined;
};

const notReady = (message: string, failing = true) => ({ reason: 'DependencyNotReady' as const, message, failing });

export async function observeDependencies(object: Terraform, lookup: DependencyLookup): Promise<Dependencies> {
  // An object whose manifest is gone or invalid has only an outdated spec, and waits for nothing.
  if (object.deletion || object.problem || hasVanished(object) || proposedIn(object)) return independent;
  const names = dependenciesOf(object);
  const foreign = names.find(({ namespace }) => namespace !== object.namespace && !lookup.crossNamespace);
  if (foreign) {
    const { reason, message } = accessDenied(idOf('Terraform', foreign));
    const cure = 'Have the operator set that flag, or take the entry out of spec.dependsOn.';
    return { fact: { busy: false, blocked: { reason, message: `${message} ${cure}`, failing: true } } };
  }
  const found: { name: ObjectName; view?: DependencyView }[] = [];
  for (const name of names) {
    const dependency = await lookup.get(name);
    const view = dependency && (await lookup.view(dependency));
    if (view?.cycle)
      return { fact: { busy: false, blocked: notReady(describeCycle(view.cycle, keyOf(object))) }, cycle: view.cycle };
    found.push({ name, view });
  }
  const missing = found.find(({ view }) => !view);
  if (missing)
    return { fact: { busy: false, blocked: notReady(describeMissing(object, missing.name, lookup.existing())) } };
  return among(
    object,
    found.flatMap(({ name, view }) => (view ? { name, ...view } : [])),
  );
}

function among(object: Terraform, views: (DependencyView & { name: ObjectName })[]): Dependencies {
  // In a teardown the order is the other way round: a dependency's destroy waits for this one.
  const waiting = views.filter(
    ({ standing, awaitsDestroy }) => standing !== 'ready' && !(awaitsDestroy && object.spec.destroy),
  );
  const first = waiting.find(({ standing }) => isFailure(standing)) ?? waiting[0];
  const fact: DependenciesFact = {
    busy: views.some(({ busy }) => busy),
    destroyed: views.some(({ destroyed }) => destroyed) || undefined,
    lapsed: joinLapsed(...views.map(({ lapsed }) => lapsed)),
  };
  if (!first) return { fact };
  const blocked = notReady(`Dependency ${keyOf(first.name)} is not ready`, isFailure(first.standing));
  return {
    fact: { ...fact, blocked, allowsHotfix: true },
    basis: basisOf(views.map(({ mark = '' }) => mark)),
    behindDestroy: waiting.every(({ awaitsDestroy }) => awaitsDestroy),
    unsettled: waiting.some(({ unsettled }) => unsettled),
    upstream: upstreamOf(
      undefined,
      waiting.map(({ upstream }) => upstream),
    ),
  };
}
