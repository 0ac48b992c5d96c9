// Finds the objects that a folder depends on.

import type { TerraformSpec } from '../model/schema/terraform.ts';
import { replacesBackend, workspaceOf } from '../model/spec.ts';
import type { StateRead } from '../module/discovery/modules.ts';

interface Linked {
  name: string;
  dir: string;
  spec: TerraformSpec;
  variant?: string;
  /** The state that its code names. */
  place?: string;
}

function grouped(all: Linked[], keyFor: (linked: Linked) => string | undefined): Map<string | undefined, Linked[]> {
  const groups = new Map<string | undefined, Linked[]>();
  for (const linked of all) groups.set(keyFor(linked), [...(groups.get(keyFor(linked)) ?? []), linked]);
  return groups;
}

export function linker(all: Linked[]) {
  const byFolder = grouped(all, ({ dir }) => dir);
  const byState = grouped(all, ({ place, spec }) =>
    place && !replacesBackend(spec) ? `${place} ${workspaceOf(spec)}` : undefined,
  );
  /** Of a folder with variants, only the same variant counts, if the folder has it. */
  function alike(candidates: Linked[] = [], { variant }: Linked): Linked[] {
    const same = candidates.filter((other) => other.variant === variant);
    return same.length ? same : candidates;
  }
  return (own: Linked, folders: string[], reads: StateRead[]): { names: string[]; unmanaged: string[] } => {
    const found = [
      ...folders.map((dir) => byFolder.get(dir)),
      ...reads.map(({ place, workspace = workspaceOf(own.spec) }) => byState.get(`${place} ${workspace}`)),
    ].flatMap((candidates) => alike(candidates, own).map(({ name }) => name));
    return {
      names: [...new Set(found)].filter((name) => name !== own.name).sort(),
      unmanaged: folders.filter((dir) => !byFolder.has(dir)),
    };
  };
}
