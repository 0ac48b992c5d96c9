// Finds the objects that read an output which a waiting plan removes. Each one's inputs are resolved with the output
// and without it, which covers every way of reading one.

import type { Outputs } from '../../model/job.ts';
import { keyOf, type Terraform } from '../../model/objects.ts';
import type { PlannedOutputs } from '../../model/planned.ts';
import { fromPrivateBlob } from '../../model/records/blobs.ts';
import { type Conflict, type Ledger, pendingRun } from '../../model/records/ledger.ts';
import { removedOutput } from '../../plan/conflicts/graph.ts';
import { standIns, withStandIn } from '../../plan/downstream/stand-ins.ts';
import { changedParts } from '../../plan/fingerprint.ts';
import { readersOf } from '../graph/dependants.ts';
import { type Inputs, resolveInputs } from '../inputs/inputs.ts';
import { type Reader, recordedOutputs } from '../inputs/reader.ts';
import { withOverlay, writes } from './overlay.ts';

/** `readers` are how many objects are followed down, besides those that read it directly. */
const limits = { reported: 5, readers: 100 };

export async function observeRemovedOutputs(reader: Reader, object: Terraform, ledger: Ledger): Promise<Conflict[]> {
  const run = pendingRun(ledger);
  const { blob, removed = [] } = run?.plan.outputs ?? {};
  // A destroy is held for its dependants' resources, and not for what they read.
  const stored = blob && removed.length && !run?.stamp.destroy && (await reader.home.records.readBlob(object, blob));
  if (!stored) return [];
  const after = withStandIn(fromPrivateBlob<PlannedOutputs>(stored), standIns[0]);
  const recorded = await recordedOutputs(reader.home, object);
  const old = (name: string) => recorded?.[name] ?? { value: '""', type: '"string"', sensitive: false };
  const withAll: Outputs = { ...after, ...Object.fromEntries(removed.map((name) => [name, old(name)])) };
  const readers = new Map(removed.map((name) => [name, [] as Terraform[]]));
  for (const other of await readersBelow(reader, object)) {
    const resolveWith = (outputs: Outputs) =>
      resolveInputs(
        withOverlay(reader, {
          writerOf: (secret) => (writes(object, secret) ? { object } : undefined),
          outputsOf: async (owner) => (keyOf(owner) === keyOf(object) ? outputs : undefined),
        }),
        other,
        [],
      );
    const before = await resolveWith(withAll);
    for (const [name, found] of readers) {
      const { [name]: _, ...without } = withAll;
      if (misses(name, before, await resolveWith(without))) found.push(other);
    }
  }
  return [...readers].flatMap(([name, found]) => removedOutput(object, name, found)).slice(0, limits.reported);
}

async function readersBelow(reader: Reader, object: Terraform): Promise<Terraform[]> {
  const direct = await readersOf(reader, object);
  const found = new Map(direct.map((each) => [keyOf(each), each]));
  for (const above of found.values()) {
    if (found.size >= direct.length + limits.readers) break;
    for (const next of await readersOf(reader, above)) found.set(keyOf(next), next);
  }
  return [...found.values()].filter(
    (each) => keyOf(each) !== keyOf(object) && each.namespace === object.namespace && !each.problem && !each.elsewhere,
  );
}

function misses(output: string, before: Inputs, after: Inputs): boolean {
  // Until its source is there, nothing rules it out.
  if (before.fact.state !== 'ready') return before.fact.state === 'fetching';
  if (after.fact.state !== 'ready') return true;
  const { job, module } = before.ready ?? {};
  const unitReads = job?.terragrunt?.reads && Object.values(job.terragrunt.reads).flat();
  return changedParts(before.fact.stamp, after.fact.stamp).some((part) => {
    const variable = /^(?:variable |environment variable TF_VAR_)(.+)/s.exec(part)?.[1];
    // A whole Secret is often given to a module that declares only some of its keys.
    if (variable !== undefined) return !module || Object.hasOwn(module.variables, variable);
    if (part.startsWith('outputs of ')) return !unitReads || unitReads.includes(output) || unitReads.includes('*');
    return true;
  });
}
