// What a listing of folders has found, for people.

import type { SetReport } from '../../model/sets.ts';
import { listSome } from '../../plan/describe.ts';

const shown = 50;

export function reportLines({ passedOver, others, warnings, errors }: SetReport): string[] {
  const lines = passedOver.slice(0, shown).map(({ path, reason }) => `Passed over ${path || '.'}: ${reason}.`);
  if (passedOver.length > shown)
    lines.push(`Passed over ${passedOver.length - shown} more folders. "nigari discover" lists them all with -o json.`);
  if (others.length)
    lines.push(
      `Folders that have an object already keep it: ${listSome(
        others.map(({ name }) => name),
        10,
      )}.`,
    );
  return [...lines, ...warnings.map((text) => `warning: ${text}`), ...errors.map((text) => `error: ${text}`)];
}
