// The inputs of an object with `destroy: true` after a dependency has been destroyed, whose outputs are gone with it.

import type { Terraform } from '../../model/objects.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import { standIns } from '../../plan/downstream/stand-ins.ts';
import { toJson } from '../../support/json.ts';
import { destroyInputs } from './deletion.ts';
import { type Inputs, resolveInputs } from './inputs.ts';
import type { Reader } from './reader.ts';

const onlyIfEmpty = (inputs: Inputs, why: string): Inputs => ({
  ...inputs,
  ready: inputs.ready && { ...inputs.ready, job: { ...inputs.ready.job, onlyIfEmpty: why } },
});

/** `own` are the inputs as they resolve now. */
export async function afterTeardown(reader: Reader, object: Terraform, ledger: Ledger, own: Inputs): Promise<Inputs> {
  const { baseline, checked, inForce } = ledger;
  if (object.spec.targets?.length || own.fact.state === 'fetching') return own;
  const lacksOutputs = own.fact.state === 'failed' && own.fact.reason === 'VarsGenerationFailed';
  const why = 'Its state is not empty, and its destroy needs the outputs of a dependency that has been destroyed.';
  const isDone = baseline?.stamp.destroy && checked?.generation === object.generation;
  if (inForce && (isDone || lacksOutputs || own.ready?.job.terragrunt)) {
    const last = withRecordedOutputs(await destroyInputs(reader, object, ledger));
    if (!isDone || last.fact.state !== 'ready') return last;
    return onlyIfEmpty({ ...last, fact: { ...last.fact, stamp: baseline.stamp } }, why);
  }
  // A new data folder does not know that it has been destroyed already. Its state tells, and takes no variable to read.
  const { recorded = [], reads = {} } = own.ready?.job.terragrunt ?? {};
  const names = Object.values(reads).flat();
  if (names.length && recorded.some(({ json }) => json === '{}'))
    return onlyIfEmpty(withRecordedOutputs(own, names), why);
  if (!lacksOutputs) return own;
  const { vars = [], varsFrom, values, readInputsFromSecrets, ...rest } = object.spec;
  const spec = { ...rest, vars: vars.filter(({ valueFrom }) => !valueFrom?.secretKeyRef) };
  const bare = await resolveInputs(reader, { ...object, spec }, []);
  return bare.ready ? onlyIfEmpty(bare, why) : own;
}

/** Terragrunt would find a destroyed dependency's state empty. `names` get a stand-in where no outputs are on record. */
function withRecordedOutputs(inputs: Inputs, names: string[] = []): Inputs {
  const { ready } = inputs;
  const unit = ready?.job.terragrunt;
  if (!ready || !unit) return inputs;
  const made = toJson(Object.fromEntries(names.map((name) => [name, { value: standIns[0], type: 'string' }])));
  const recorded = unit.recorded.map(({ dir, json }) => ({ dir, json: json === '{}' ? made : json, elsewhere: true }));
  const terragrunt = { ...unit, recorded };
  return { ...inputs, ready: { ...ready, job: { ...ready.job, terragrunt } } };
}
