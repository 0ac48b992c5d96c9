// Finds the objects that read an output which a waiting plan removes. Each one's inputs are resolved with the output
// and without it, which covers every way of reading one.

import type { PlannedBlob } from '../../model/inputs/planned.ts';
import type { Outputs } from '../../model/job.ts';
import { keyOf, type Terraform } from '../../model/objects.ts';
import { fromPrivateBlob } from '../../model/records/blobs.ts';
import { type Conflict, type Ledger, pendingRun } from '../../model/records/ledger.ts';
import { linksOf, linksTo } from '../../model/spec.ts';
import { removedOutput } from '../../plan/conflicts/graph.ts';
import { standIns, withStandIn } from '../../plan/downstream/stand-ins.ts';
import { changedParts, variableOfPart } from '../../plan/fingerprint.ts';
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
  const after = withStandIn(fromPrivateBlob<PlannedBlob>(stored).outputs, standIns[0]);
  const recorded = await recordedOutputs(reader.home, object);
  const old = (name: string) => recorded?.[name] ?? { value: '""', type: '"string"', sensitive: false };
  const withAll: Outputs = { ...after, ...Object.fromEntries(removed.map((name) => [name, old(name)])) };
  const found: { output: string; by: Terraform; isSure: boolean }[] = [];
  for (const by of await readersBelow(reader, object)) {
    const resolveWith = (outputs: Outputs) => {
      const overlaid = withOverlay(reader, {
        writerOf: (secret) => (writes(object, secret) ? { object } : undefined),
        outputsOf: async (owner) => (keyOf(owner) === keyOf(object) ? outputs : undefined),
      });
      return resolveInputs(overlaid, withoutOtherSecrets(by, object), []);
    };
    const before = await resolveWith(withAll);
    const mayRead = before.ready ? missing(removed, before, await resolveWith(after)) : readsOf(by, object) && 'maybe';
    for (const output of mayRead ? removed : []) {
      const { [output]: _, ...without } = withAll;
      const use = before.ready ? missing([output], before, await resolveWith(without)) : mayRead;
      if (use) found.push({ output, by, isSure: use === 'surely' });
    }
  }
  const outputs = [...new Set(found.map(({ output }) => output))].slice(0, limits.reported);
  return outputs.map((name) => {
    const uses = found.filter(({ output }) => output === name);
    return removedOutput(
      object,
      name,
      uses.map(({ by }) => by),
      uses.every(({ isSure }) => isSure),
    );
  });
}

/** Other objects' Secrets may not exist yet, as in a new data folder. */
function withoutOtherSecrets(reader: Terraform, object: Terraform): Terraform {
  const { varsFrom, vars, values, readInputsFromSecrets: inputs = [], ...rest } = reader.spec;
  const isOwn = (name: string) => writes(object, { namespace: reader.namespace, name });
  const spec = {
    ...rest,
    varsFrom: varsFrom?.filter(({ kind, name }) => kind === 'Secret' && isOwn(name)),
    vars: vars?.filter(({ valueFrom }) => !valueFrom?.secretKeyRef || isOwn(valueFrom.secretKeyRef.name)),
    ...(inputs.some(({ name }) => isOwn(name)) && { values, readInputsFromSecrets: inputs }),
  };
  return { ...reader, spec };
}

/** Goes by the specs alone, for a reader whose inputs cannot be resolved. */
const readsOf = (reader: Terraform, object: Terraform): boolean =>
  linksOf(reader).some((id) => linksTo(object).includes(id));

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

function missing(outputs: string[], before: Inputs, after: Inputs): 'surely' | 'maybe' | false {
  if (before.fact.state !== 'ready' || after.fact.state !== 'ready') return 'surely';
  const { job, module } = before.ready ?? {};
  const among = (names = ['*']) =>
    outputs.some((name) => names.includes(name)) ? 'surely' : names.includes('*') && 'maybe';
  const uses = changedParts(before.fact.stamp, after.fact.stamp).map((part) => {
    const variable = variableOfPart(part);
    // A whole Secret is often given to a module that declares only some of its keys.
    if (variable)
      return Object.hasOwn(module?.variables ?? {}, variable)
        ? 'surely'
        : Boolean(job?.terragrunt && module?.callsRemote) && 'maybe';
    if (part.startsWith('outputs of '))
      return among(job?.terragrunt?.reads && Object.values(job.terragrunt.reads).flat());
    return part.startsWith('remote state ') ? among(module?.remoteOutputs) : 'surely';
  });
  return uses.includes('surely') ? 'surely' : uses.includes('maybe') && 'maybe';
}
