// The source files that have changed since the inputs that a new plan is compared with.
import { basename, dirname } from 'node:path/posix';
import { isState, type ModuleFacts } from '../../model/inputs/module.ts';
import type { Stamp } from '../../model/records/plan.ts';
import type { Action } from '../../plan/decide.ts';
import { isOutputsPart, referenceStamp, sourcePart } from '../../plan/fingerprint.ts';
import type { ContentStore } from '../../source/content-store.ts';
import { type Entry, isInFootprint, isWithin, type Tree } from '../../source/tree.ts';
import type { Observed, Observer } from '../observe.ts';
import { capturedBy, capturedMarks } from './captured.ts';

type PlanAction = Extract<Action, { type: 'plan' }>;

const namedFiles = 20;

/**
 * Names the files in the plan's cause, and notes those that have become empty. The stamp gets what a partial tree has
 * captured, which the next comparison needs.
 */
export async function withChangedFiles(
  { finder, home }: Observer,
  { facts, inputs }: Observed,
  decided: PlanAction,
): Promise<PlanAction> {
  const captured = inputs?.isPartial && inputs.module && capturedMarks(home.planKey, inputs.module.footprint);
  const action = captured ? { ...decided, stamp: { ...decided.stamp, captured } } : decided;
  const { cause } = action;
  const before = referenceStamp(facts.ledger);
  if (!before || !inputs?.module || !cause.changed.includes(sourcePart)) return action;
  if (!home.sources.store.has(before.tree)) await home.sources.recall?.(facts.object, before.tree);
  const { footprint, dir } = inputs.module;
  // In a local folder, another module's state is no input: the outputs that are read from it are.
  const isOthersState = (path: string) => inputs.origin && isState(path) && !isWithin(path, dir);
  const differing = finder
    .changedBetween(before.tree, inputs.job.tree, footprint)
    .filter((path) => !isOthersState(path));
  if (!differing.length) return action;
  const old = { stamp: before, tree: home.sources.store.readTree(before.tree), isLocal: Boolean(inputs.origin) };
  const files = causesAmong(provenAmong(differing, old, home.planKey), before, inputs.module);
  if (!files.length) return action;
  const names = files.slice(0, namedFiles).map((path) => `file ${path}`);
  // What a file that cannot be parsed reads of other objects is unknown, and has not changed for that.
  const isUnread = (name: string) => inputs.module?.unparsable && isOutputsPart(name) && !(name in action.stamp.parts);
  const others = cause.changed.filter((name) => (name === sourcePart ? files.length > namedFiles : !isUnread(name)));
  const emptied = emptiedAmong(files, home.sources.store, before.tree, inputs.job.tree).slice(0, namedFiles);
  return {
    ...action,
    cause: { ...cause, changed: [...others, ...names] },
    emptied: emptied.length ? emptied : undefined,
  };
}

/** A file that the earlier tree lacks is new only if that tree would have had it. */
function provenAmong(files: string[], old: { stamp: Stamp; tree: Tree; isLocal: boolean }, key: string): string[] {
  const { captured, wholeSource } = old.stamp;
  if (wholeSource || (!captured && !old.isLocal)) return files;
  // An earlier release did not note what it had captured.
  const folders = new Set(captured ? [] : [...old.tree.keys()].map(dirname));
  const wasCaptured = captured ? capturedBy(key, captured) : (path: string) => folders.has(dirname(path));
  return files.filter((path) => old.tree.has(path) || wasCaptured(path));
}

/**
 * If the whole source has only now come to count, or counts for a syntax error, the cause lies in the module's own
 * files. The others have changed at any time since, and were no inputs then.
 */
function causesAmong(files: string[], before: Stamp, { footprint, unparsable }: ModuleFacts): string[] {
  const own = files.filter((path) => isInFootprint(path, footprint));
  if (!before.wholeSource) return own;
  return own.length && (unparsable || before.ownFiles) ? own : files;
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
