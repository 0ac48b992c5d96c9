// The source files that have changed since the inputs that a new plan is compared with.
import { basename } from 'node:path/posix';
import type { Action } from '../../plan/decide.ts';
import { referenceStamp, sourcePart } from '../../plan/fingerprint.ts';
import type { ContentStore } from '../../source/content-store.ts';
import type { Entry, Tree } from '../../source/tree.ts';
import type { Observed, Observer } from '../observe.ts';

type PlanAction = Extract<Action, { type: 'plan' }>;

const namedFiles = 20;

/** Names the files in the plan's cause, and notes those that have become empty. */
export async function withChangedFiles(
  { finder, home }: Observer,
  { facts, inputs }: Observed,
  action: PlanAction,
): Promise<PlanAction> {
  const { cause } = action;
  const before = referenceStamp(facts.ledger);
  if (!before || !inputs?.module || !cause.changed.includes(sourcePart)) return action;
  if (!home.sources.store.has(before.tree)) await home.sources.recall?.(facts.object, before.tree);
  const files = finder.changedBetween(before.tree, inputs.job.tree, inputs.module.footprint);
  if (!files.length) return action;
  const names = files.slice(0, namedFiles).map((path) => `file ${path}`);
  const others = cause.changed.filter((name) => name !== sourcePart || files.length > namedFiles);
  const emptied = emptiedAmong(files, home.sources.store, before.tree, inputs.job.tree).slice(0, namedFiles);
  return {
    ...action,
    cause: { ...cause, changed: [...others, ...names] },
    emptied: emptied.length ? emptied : undefined,
  };
}

function emptiedAmong(files: string[], store: ContentStore, before: string, after: string): string[] {
  const [old, fresh] = [store.readTree(before), store.readTree(after)];
  const gone = goneByName(old, fresh);
  return files.filter((path) => {
    const [was, is] = [old.get(path), fresh.get(path)];
    // A new file may have been moved here, along with its module.
    const earlier = was ? [was] : gone.get(basename(path));
    const blank = ({ hash }: Entry) => isBlank(path, store.read(hash));
    return earlier && is && blank(is) && !earlier.some(blank);
  });
}

function goneByName(old: Tree, fresh: Tree): Map<string, Entry[]> {
  const gone = new Map<string, Entry[]>();
  for (const [path, entry] of old) {
    if (fresh.has(path) || entry.kind === 'folder') continue;
    const named = gone.get(basename(path)) ?? [];
    named.push(entry);
    gone.set(basename(path), named);
  }
  return gone;
}

/** A larger file is not taken for empty, whatever it holds. */
const largestBlankBytes = 2 ** 16;

export function isBlank(path: string, content: Buffer): boolean {
  if (content.length > largestBlankBytes) return false;
  const text = new TextDecoder().decode(content);
  const code = /\.(tf|tofu|tfvars|ya?ml)$/.test(path) ? text.replace(/(#|\/\/).*|\/\*[\s\S]*?(\*\/|$)/g, '') : text;
  return !code.trim();
}
