// Plans that are at odds with an object's dependencies or dependants.

import { keyOf, type ObjectName, type Terraform } from '../../model/objects.ts';
import { type Conflict, type Ledger, pendingRun } from '../../model/records/ledger.ts';
import { hasVanished } from '../../model/sets.ts';
import { neverApplies } from '../approval/approval.ts';
import { listSome } from '../describe.ts';
import type { DependenciesFact } from '../facts.ts';
import { knownState, sameVersion } from '../state/state-check.ts';

/** A tenant is not told the names of another's objects. */
export const nameFor = (reader: ObjectName, name: ObjectName): string =>
  name.namespace === reader.namespace ? keyOf(name) : 'an object in another namespace';

export const namesFor = (reader: ObjectName, names: ObjectName[]): string[] =>
  [...new Set(names.map((name) => nameFor(reader, name)))].sort();

const firstVisible = (reader: ObjectName, names: ObjectName[]): ObjectName | undefined =>
  names.flatMap(({ namespace, name }) => (namespace === reader.namespace ? { namespace, name } : []))[0];

/** Whether it will destroy its resources, given the approval. */
export const isBeingDestroyed = (object: Terraform): boolean =>
  Boolean(object.deletion ? object.spec.destroyResourcesOnDeletion : object.spec.destroy || hasVanished(object)) &&
  !object.spec.suspend &&
  !object.problem &&
  !neverApplies(object.spec);

/** Until a job has seen its state, as on a new CI machine, nobody knows. */
export function mayHaveResources(ledger: Ledger): boolean {
  if (ledger.doubt || ledger.rescued || ledger.disturbed || ledger.claim?.kind === 'apply') return true;
  const state = knownState(ledger);
  // State that has only outputs is not empty.
  return !state || !(state.empty || (ledger.index?.count === 0 && sameVersion(ledger.index.state, state)));
}

export function strandedDependants(object: Terraform, staying: ObjectName[]): Conflict[] {
  if (!staying.length) return [];
  const message = `It destroys what others depend on, whose resources would be left behind: ${listSome(namesFor(object, staying), 5)}. Set destroy: true on those dependants too, and they go first.`;
  return [{ kind: 'dependants', message, other: firstVisible(object, staying) }];
}

export function removedOutput(object: Terraform, output: string, readers: ObjectName[], isSure: boolean): Conflict {
  const message = `It removes the output ${output}, which ${isSure ? 'is' : 'may be'} read by ${listSome(namesFor(object, readers), 5)}.`;
  return { kind: 'removed-output', message, other: firstVisible(object, readers) };
}

/** While a dependency is at work, nothing is applied anyway, and what is noted stays. */
export function aheadOfDependency(ledger: Ledger, { allowsHotfix, busy }: DependenciesFact): Conflict[] {
  const run = pendingRun(ledger);
  if (!allowsHotfix || !run || run.stamp.onMocks) return [];
  if (busy) return (ledger.conflicts ?? []).filter(({ kind }) => kind === 'dependency');
  return [{ kind: 'dependency', message: 'It is planned with the current outputs of a dependency that is not ready.' }];
}
