import { childrenOf, type Doubt, type Expr, literalOf, nameOf } from '../syntax/syntax.ts';
import { climbingPaths, climbs, functionName, isAnchored, isKnown, pathText } from './path-text.ts';
import { isPureProviderFunction } from './programs.ts';

/** A path text that the code names. A `mention` only looks like a path, and always comes with a doubt. */
export interface Read {
  kind: 'file' | 'template' | 'folder' | 'mention';
  path: string;
  line: number;
}

export interface Reads {
  reads: Read[];
  doubt?: Doubt;
}

/** Functions that can cut the last parts off a path. */
const cutters = new Set(['regex', 'regexall', 'replace', 'split', 'substr', 'trim', 'trimsuffix']);
const proseArguments = new Set(['description', 'error_message', '//']);

/** Only a string is prose: `variable "description"` is a block, and may have a path as its default. */
export const isProse = (name: string, value: Expr): boolean => value.kind === 'template' && proseArguments.has(name);

export const leavesFolder = 'has a relative path that leaves its folder';

type Call = Expr & { kind: 'call' };

/** Why a function may read files that none of its arguments names. */
export function hiddenReads(name: string): string | undefined {
  if (name === 'templatestring') return 'calls templatestring(), whose template may read files';
  return name.includes('::') && !isPureProviderFunction(name) ? `calls ${name}(), which may read files` : undefined;
}

/** Why a call may give a path that leaves its folder, even if no argument does. */
export function cutsPath({ name: written, args }: Call, hasAnchors: boolean): string | undefined {
  const name = functionName(written);
  if (name === 'dirname') return args[0] && literalOf(args[0]) === undefined ? leavesFolder : undefined;
  const cuts = cutters.has(name) && args.some((arg) => isAnchored(pathText(arg, hasAnchors)));
  return cuts ? `calls ${name}() on a folder's path, which may then leave that folder` : undefined;
}

export function readKind(name: string): 'file' | 'template' | 'folder' | undefined {
  if (name === 'templatefile') return 'template';
  if (name === 'fileset') return 'folder';
  return name.startsWith('file') ? 'file' : undefined;
}

/** Finds the files that an expression or a whole file reads, apart from the expressions in `skip`. */
export function findReads(root: Expr, hasAnchors: boolean, skip: ReadonlySet<Expr> = new Set()): Reads {
  const found: Reads = { reads: [] };
  const doubt = ({ line }: Expr, why: string) => {
    found.doubt ??= { line, why };
  };

  function mention(expr: Expr, text: string) {
    doubt(expr, leavesFolder);
    for (const path of climbingPaths(text)) found.reads.push({ kind: 'mention', path, line: expr.line });
  }

  /** Returns the arguments that are left to visit. */
  function visitCall(call: Call): Expr[] {
    const name = functionName(call.name);
    const [first, ...rest] = call.args;
    const kind = readKind(name);
    const why = hiddenReads(name) ?? cutsPath(call, hasAnchors);
    if (why) {
      doubt(call, why);
      if (first && name === 'dirname') mention(call, `${pathText(first, hasAnchors)}/..`);
    } else if (first && kind) {
      const path = pathText(first, hasAnchors);
      const pattern = kind === 'folder' && rest[0] ? pathText(rest[0], hasAnchors) : '';
      if (!isKnown(path) || !isKnown(pattern)) doubt(call, `calls ${name}() with a computed path`);
      if (!isKnown(path)) return call.args;
      found.reads.push({ kind, path, line: call.line });
      if (climbs(pattern)) mention(call, `${path}/${pattern}`);
      return rest;
    }
    return call.args;
  }

  function visit(expr: Expr, inProse: boolean) {
    if (skip.has(expr)) return;
    if (expr.kind === 'object') {
      for (const { key, value } of expr.entries) {
        visit(key, inProse);
        visit(value, inProse || isProse(nameOf(key) ?? '', value));
      }
      return;
    }
    if (expr.kind === 'template' && !inProse) {
      const text = pathText(expr, hasAnchors);
      if (climbs(text)) mention(expr, text);
    }
    for (const child of expr.kind === 'call' ? visitCall(expr) : childrenOf(expr)) visit(child, inProse);
  }

  visit(root, false);
  return found;
}
