// A saved plan is a zip archive, unless it is encrypted.

import { unzipSync } from 'fflate';
import { readState, type State } from './state.ts';

/** The entries whose names fit. Nothing, if the file is encrypted. */
export function entriesInPlan(planFile: Buffer, fits: (name: string) => boolean): Buffer[] | undefined {
  if (planFile.toString('latin1', 0, 2) !== 'PK') return undefined;
  const entries = Object.values(unzipSync(planFile, { filter: ({ name }) => fits(name) }));
  return entries.map(({ buffer, byteOffset, length }) => Buffer.from(buffer, byteOffset, length));
}

/** The state that a plan was made against. It saves asking the backend again. */
export function stateInPlan(planFile: Buffer): State | undefined {
  const read = (entry: string) => {
    const [content] = entriesInPlan(planFile, (name) => name === entry) ?? [];
    return content && readState(content);
  };
  const refreshed = read('tfstate');
  // The refresh has dropped what is gone, and added what the plan imports.
  let previous: State | undefined;
  const stored = () => {
    previous ??= read('tfstate-prev');
    return previous;
  };
  const state = refreshed && {
    ...refreshed,
    resources: () => (stored() ?? refreshed).resources(),
    storedOutputs: () => (stored() ?? refreshed).storedOutputs(),
    types: () => [...refreshed.types(), ...(stored() ?? refreshed).types()],
  };
  if (!state || state.empty || state.ids.size) return state;
  // The engine has already put the outputs that the plan knows into that copy. The other one is as the backend had it.
  return { ...state, empty: stored()?.empty ?? !state.lineage };
}

/** Tells whether a type of resource or data source may occur in a plan: it is in its state, or is a word of its code. */
export function typesInPlan(planFile: Buffer, state: State): (type: string) => boolean {
  const code = entriesInPlan(planFile, (name) => name.startsWith('tfconfig/'));
  const words = new Set([...state.types(), ...(code ?? []).flatMap((file) => file.toString().match(/[\w-]+/g) ?? [])]);
  return (type) => !code || words.has(type);
}
