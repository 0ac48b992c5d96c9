// Lists the folders of a source that discovery looks at.

import { cacheFolder, stackFile, stackFolder, unitFiles } from '../../model/inputs/terragrunt.ts';
import type { PassedOver } from '../../model/sets.ts';
import type { Rules } from '../../source/folder/ignore.ts';
import { isGitIgnored, noRules, trackedIn, withRulesOf } from '../../source/folder/ignore.ts';
import type { Snapshot } from '../../source/snapshot.ts';
import type { SourceView } from '../../source/tree.ts';
import { UserError } from '../../support/errors.ts';
import { childOf, foldersAbove, resolve as resolveInSource } from '../symlinks.ts';

const limits = { folders: 100_000, depth: 64 };

export const hasCodeFile = (name: string): boolean =>
  /^[^.].*\.(tf|tofu)(\.json)?$/.test(name) || name === stackFile || unitFiles.includes(name);

/** The folders with code below `base`. In a local folder, what Git or `.sourceignore` leaves out is passed over. */
export function foldersWithCode(
  { view, origin }: Snapshot,
  base: string,
): { folders: Map<string, string[]>; passedOver: PassedOver[] } {
  const folders = new Map<string, string[]>();
  const passedOver: PassedOver[] = [];
  let count = 0;
  function visit(dir: string, above: Rules, depth: number): void {
    count += 1;
    if (count > limits.folders || depth > limits.depth)
      throw new UserError(
        `The source has more than ${limits.folders} folders, or nests deeper than ${limits.depth}. Leave some out with .sourceignore.`,
      );
    const names = view.list(dir).toSorted();
    if (names.some(hasCodeFile)) folders.set(dir, names);
    const rules = origin ? withRulesOf(view, dir, above) : above;
    for (const name of names) {
      const path = childOf(dir, name);
      const kind = view.kind(path);
      if (kind === 'symlink' && leadsToCode(view, path))
        passedOver.push({ path, reason: 'it is a symlink to another folder' });
      if (kind !== 'folder' || ['node_modules', '.terraform', cacheFolder, stackFolder].includes(name)) continue;
      const isIgnored =
        rules.excludesAllOf(`${path}/`) || (origin && isGitIgnored(rules, `${path}/`) && !trackedIn(origin).has(path));
      const reason = isIgnored
        ? 'it is ignored by .gitignore or .sourceignore'
        : name.startsWith('.') && 'it is hidden';
      if (!reason) visit(path, rules, depth + 1);
      else if (view.list(path).some(hasCodeFile)) passedOver.push({ path, reason });
    }
  }
  const above = base ? foldersAbove(base) : [];
  visit(base, origin ? above.reduce((rules, dir) => withRulesOf(view, dir, rules), noRules) : noRules, 0);
  return { folders, passedOver };
}

function leadsToCode(view: SourceView, link: string): boolean {
  const target = resolveInSource(view, link);
  return target.ends === 'inside' && target.kind === 'folder' && view.list(target.path).some(hasCodeFile);
}
