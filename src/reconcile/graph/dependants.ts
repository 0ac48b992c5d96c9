// What a destroy plan has to wait for, and what it would leave behind.

import { idOf, keyOf, type ObjectName, type Terraform } from '../../model/objects.ts';
import { type Conflict, type Ledger, pendingRun } from '../../model/records/ledger.ts';
import { proposedIn } from '../../model/sets.ts';
import { dependenciesOf } from '../../model/spec.ts';
import { isBeingDestroyed, mayHaveResources, namesFor, strandedDependants } from '../../plan/conflicts/graph.ts';
import type { Reader } from '../inputs/reader.ts';

/** They are named in status. */
const namedLimit = 20;

/** The objects that name it in `spec.dependsOn`, or read its Secret of outputs. */
export async function readersOf({ home, onRead }: Reader, object: Terraform): Promise<Terraform[]> {
  const found: Terraform[] = [];
  for (const name of await home.objects.readersOf(object)) {
    onRead(idOf('Terraform', name));
    const reader = keyOf(name) === keyOf(object) ? undefined : await home.objects.get(name);
    const mayRead = reader && (reader.namespace === object.namespace || home.objects.mayCrossNamespaces(reader));
    if (mayRead && !proposedIn(reader)) found.push(reader);
  }
  return found;
}

const dependsOn = (dependant: Terraform, object: ObjectName): boolean =>
  dependenciesOf(dependant).some((name) => keyOf(name) === keyOf(object));

/** `first` are the dependants that are being destroyed too. */
export async function observeDependants(
  reader: Reader,
  object: Terraform,
  ledger: Ledger,
): Promise<{ first?: string[]; conflicts: Conflict[] }> {
  // A deletion waits until its dependants are gone, before anything is planned.
  if (!pendingRun(ledger)?.stamp.destroy || object.deletion) return { conflicts: [] };
  const [leaving, staying]: [Terraform[], Terraform[]] = [[], []];
  const seen = new Set([keyOf(object)]);
  const emptied = [object];
  for (const above of emptied) {
    for (const dependant of (await readersOf(reader, above)).filter((each) => dependsOn(each, above))) {
      if (seen.has(keyOf(dependant))) continue;
      seen.add(keyOf(dependant));
      const holding = await holdingOf(reader, dependant);
      if (holding === 'resources') (isBeingDestroyed(dependant) ? leaving : staying).push(dependant);
      else if (holding === 'nothing') emptied.push(dependant);
    }
  }
  const first = namesFor(object, leaving).slice(0, namedLimit);
  return { first: first.length ? first : undefined, conflicts: strandedDependants(object, staying) };
}

/** One that has been destroyed has waited for its own dependants. Those of any other empty one count too. */
async function holdingOf({ home }: Reader, object: Terraform): Promise<'resources' | 'nothing' | 'destroyed'> {
  if (object.elsewhere) return object.spec.destroy && object.elsewhere.ready ? 'destroyed' : 'resources';
  const { ledger } = await home.records.load(object);
  // A targeted destroy is complete with resources left.
  const isDone =
    ledger.baseline?.stamp.destroy &&
    ledger.checked?.generation === object.generation &&
    isBeingDestroyed(object) &&
    !pendingRun(ledger) &&
    !ledger.failure;
  if (mayHaveResources(ledger) && !isDone) return 'resources';
  return ledger.lastApply?.destroy ? 'destroyed' : 'nothing';
}
