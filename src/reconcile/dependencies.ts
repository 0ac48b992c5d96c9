import { idOf, keyOf, type ObjectName, type Terraform } from '../model/objects.ts';
import { dependenciesOf } from '../model/spec.ts';
import type { DependenciesFact } from '../plan/facts.ts';
import { isFailure, type Standing } from '../plan/status/classify.ts';
import { accessDenied } from './inputs/inputs.ts';

export interface DependencyView {
  standing: Standing;
  busy: boolean;
}

export interface DependencyLookup {
  crossNamespace: boolean;
  get(name: ObjectName): Promise<Terraform | undefined>;
  view(object: Terraform): Promise<DependencyView>;
}

export async function observeDependencies(object: Terraform, lookup: DependencyLookup): Promise<DependenciesFact> {
  const notReady = (message: string, failing = true) => ({ reason: 'DependencyNotReady' as const, message, failing });
  const names = dependenciesOf(object);
  const foreign = names.find(({ namespace }) => namespace !== object.namespace && !lookup.crossNamespace);
  if (foreign) {
    const { reason, message } = accessDenied(idOf('Terraform', foreign));
    return { busy: false, blocked: { reason, message, failing: true } };
  }
  const cycle = await findCycle(object, async (name) =>
    lookup.crossNamespace || name.namespace === object.namespace ? lookup.get(name) : undefined,
  );
  if (cycle) return { busy: false, blocked: notReady(cycle) };

  const fact: DependenciesFact = { busy: false };
  for (const name of names) {
    const dependency = await lookup.get(name);
    if (!dependency) return { busy: false, blocked: notReady(`Dependency ${keyOf(name)} does not exist`) };
    const { standing, busy } = await lookup.view(dependency);
    fact.busy ||= busy;
    if (standing !== 'ready' && !fact.blocked?.failing) {
      fact.blocked = notReady(`Dependency ${keyOf(name)} is not ready`, isFailure(standing));
    }
  }
  return fact;
}

/** Names a cycle that the object is in or depends on. */
export async function findCycle(start: Terraform, get: DependencyLookup['get']): Promise<string | undefined> {
  const cleared = new Set<string>();
  async function visit(object: Terraform, path: string[]): Promise<string[] | undefined> {
    const key = keyOf(object);
    if (path.includes(key)) return [...path.slice(path.indexOf(key)), key];
    if (cleared.has(key)) return undefined;
    for (const name of dependenciesOf(object)) {
      const next = await get(name);
      // An object whose manifest is gone or invalid has only an outdated spec, and waits for nothing.
      const cycle = next && !next.problem ? await visit(next, [...path, key]) : undefined;
      if (cycle) return cycle;
    }
    cleared.add(key);
    return undefined;
  }
  const cycle = await visit(start, []);
  return cycle && `spec.dependsOn forms a cycle: ${cycle.join(' -> ')}`;
}
