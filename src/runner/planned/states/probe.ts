// Learns from the engine which states a module reads, since the arguments are often computed.

import { EngineError } from '../../../engine/formats/diagnostics.ts';
import { stateAddress } from '../../../module/rewrite/remote-states.ts';
import { plannedFor, refuseUnknownPlace, type Surroundings } from './match.ts';
import type { ReadingModule } from './modules.ts';
import { pendingReads, type StateRead } from './reads.ts';
import { type KnownRead, probeName } from './redirect.ts';

/** Plans the targets with the known reads in place. A plan that fails may still have been saved in part. */
export type Probe = (known: KnownRead[], targets: string[]) => Promise<{ shown: unknown; error?: EngineError }>;

export interface Probed {
  known: KnownRead[];
  /** Set if there may be more. */
  error?: EngineError;
}

/** One round is enough unless the arguments of one data source come from another, which is then read in the next. */
export async function findReads(modules: ReadingModule[], around: Surroundings, probe: Probe): Promise<Probed> {
  const targets = new Set(modules.flatMap(({ prefixes }) => prefixes.map((at) => at + stateAddress(probeName))));
  const known = new Map<string, KnownRead>();
  for (let round = 0; round < roundLimit; round++) {
    const before = known.size + targets.size;
    const { shown, error } = await probe([...known.values()], [...targets]);
    const reads = pendingReads(shown).flatMap((read) => located(read, modules));
    const open = reads.filter(({ unknown }) => unknown);
    for (const read of reads.filter(({ unknown }) => !unknown))
      known.set(`${read.address} ${read.key}`, { ...read, outputs: plannedFor(read, read.block, around) });
    for (const target of movedIn(error)) targets.add(target);

    if ((error || open.length) && known.size + targets.size > before) continue;
    if (!error) for (const read of open) refuseUnknownPlace(read, read.block, around);
    return { known: [...known.values()], error };
  }
  const summary = 'The arguments of a data source keep changing';
  return { known: [...known.values()], error: new EngineError('plan', [{ summary, detail: '' }]) };
}

const roundLimit = 8;

const located = (read: StateRead, modules: ReadingModule[]): KnownRead[] =>
  modules.flatMap((module) =>
    module.blocks
      .filter(({ name }) => module.prefixes.some((prefix) => prefix + stateAddress(name) === read.address))
      .map((block) => ({ ...read, module, block })),
  );

/** The engine refuses targets that leave out a resource which a `moved` block moves, and names those to add. */
function movedIn(error: EngineError | undefined): string[] {
  const refusals = error?.diagnostics.filter(({ summary }) => summary.startsWith('Moved resource instances')) ?? [];
  return refusals.flatMap(({ detail }) =>
    [...detail.matchAll(/-target="((?:[^"\\]|\\.)*)"/g)].map(([, address = '']) => address.replace(/\\(.)/g, '$1')),
  );
}
