// Finds the inputs of a unit that come from unknown outputs. Terragrunt has no unknown values, so it renders the unit
// once with each stand-in.

import { join } from 'node:path';
import { Deferred, type PartlyKnown } from '../../model/inputs/planned.ts';
import type { UnitInputs } from '../../model/inputs/terragrunt.ts';
import { standIns, unknownAmong } from '../../plan/downstream/stand-ins.ts';
import { isMarked, isRecord, parseJson } from '../../support/json.ts';
import type { DriverSetup } from '../driver.ts';
import { EngineError } from '../formats/diagnostics.ts';
import type { StandInFor } from './dependencies.ts';
import { dependencyFolder } from './mocks.ts';
import { openUnit, type Rendered } from './unit.ts';

/** These have an effect only through the other parts. */
const intermediate = ['inputs', 'locals', 'dependency'];

export async function unknownInputsOf(setup: DriverSetup, inputs: UnitInputs): Promise<Record<string, PartlyKnown>> {
  const units = (setup.inputs.planned?.dependencies ?? []).filter(({ dir }) => dir !== undefined);
  if (units.length) refuseDirectReads(setup.processSettings.env);
  if (!units.some(({ outputs = {} }) => Object.values(outputs).some(({ unknown }) => isMarked(unknown)))) return {};

  const a = await renderWith(setup, inputs, () => standIns[0]);
  if (!a.unknownOutputs.size) return {};
  const b = await renderWith(setup, inputs, () => standIns[1]);
  const part = Object.keys(unknownAmong(a.rendered, b.rendered)).find((name) => !intermediate.includes(name));
  if (part) throw new Deferred(`The unit's ${part} needs an output that is not known until the apply.`);

  const found = differences(a, b);
  await refuseHiddenReads(setup, inputs, a, b);
  // The object's own variables and environment take precedence over the unit's inputs.
  const own = parseJson(setup.inputs.variables);
  const isSet = (name: string) => Object.hasOwn(Object(own), name) || `TF_VAR_${name}` in setup.processSettings.env;
  return Object.fromEntries(found.filter(([name]) => !isSet(name)));
}

interface Rendering {
  rendered: Rendered;
  unknownOutputs: ReadonlyMap<string, string[]>;
}

const inputsIn = ({ rendered: { inputs } }: Rendering) => (isRecord(inputs) ? inputs : {});
const differences = (a: Rendering, b: Rendering) => Object.entries(unknownAmong(inputsIn(a), inputsIn(b)));

async function renderWith(setup: DriverSetup, inputs: UnitInputs, standInFor: StandInFor): Promise<Rendering> {
  const unit = await openUnit(setup, inputs, standInFor);
  try {
    return { rendered: await setup.timed('terragrunt', unit.render), unknownOutputs: unit.unknownOutputs() };
  } catch (error) {
    if (!(error instanceof EngineError) || !unit.unknownOutputs().size || setup.processSettings.signal.aborted)
      throw error;
    throw new Deferred('Terragrunt cannot evaluate the unit while outputs of its dependencies are unknown.');
  } finally {
    unit.close();
  }
}

/**
 * A condition or a `try` gives the same for both stand-ins, and may give something else for the real value. So each
 * unknown output that the unit reads has to make a difference by itself.
 */
async function refuseHiddenReads(setup: DriverSetup, inputs: UnitInputs, a: Rendering, b: Rendering): Promise<void> {
  const read = Object.entries(a.rendered.dependency ?? {}).flatMap(([name, { config_path }]) => {
    const folder = dependencyFolder(join(setup.folders.workDir, setup.inputs.dir), config_path);
    const outputs = a.unknownOutputs.get(folder)?.filter((output) => inputs.reads?.[name]?.includes(output)) ?? [];
    return outputs.map((output) => ({ name, folder, output }));
  });
  for (const { name, folder, output } of read) {
    const alone: StandInFor = (dir, each) => standIns[dir === folder && each === output ? 1 : 0];
    if (!differences(a, read.length > 1 ? await renderWith(setup, inputs, alone) : b).length)
      throw new Deferred(`The unit reads dependency.${name}.outputs.${output}, which is not known until the apply.`);
  }
}

/** With these settings Terragrunt may fetch a dependency's state itself, and ask for no outputs. */
function refuseDirectReads(env: Record<string, string>): void {
  const fetches = ([name, value]: [string, string]) =>
    /^(TG|TERRAGRUNT)_(\w*FETCH\w*_FROM_STATE|EXPERIMENT_MODE)$/.test(name)
      ? !name.includes('_NO_') && /^(1|t|true)$/i.test(value)
      : /^(TG|TERRAGRUNT)_EXPERIMENT$/.test(name) && value.includes('fetch-output-from-state');
  const [name] = Object.entries(env).find(fetches) ?? [];
  if (name) throw new Deferred(`With ${name}, Terragrunt cannot be given planned outputs.`);
}
