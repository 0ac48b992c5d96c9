import { differencesIn, formatAttribute } from '../../engine/formats/attributes.ts';
import type { PlannedChange } from '../../engine/formats/plan-json.ts';
import { covers } from '../../plan/guardrails/patterns.ts';

/** Whether the patterns cover all that has drifted. Outputs and reads only follow from the resources that have. */
export function isNoise(changes: PlannedChange[], patterns: string[]): boolean {
  const ignored = (path: string) => patterns.some((pattern) => covers(pattern, path));
  const follows = ({ action }: PlannedChange) => action === 'output' || action === 'read';
  const drifted = changes.some((change) => !follows(change)) ? changes.filter((change) => !follows(change)) : changes;

  function isIgnored({ address, action, change }: PlannedChange): boolean {
    if (ignored(address)) return true;
    if (action !== 'update' && action !== 'replace') return false;
    const all = differencesIn(change);
    // What is known only after the apply is the provider's doing, unless nothing else differs.
    const own = all.filter(({ unknown, forces }) => !unknown || forces);
    const forms = (path: (string | number)[]) =>
      [formatAttribute(path), path.join('.')].map((form) => `${address}.${form}`);
    const named = all.filter(({ path }) => forms(path).some(ignored));
    return named.length > 0 && own.every((difference) => named.includes(difference));
  }
  return drifted.length > 0 && drifted.every(isIgnored);
}
