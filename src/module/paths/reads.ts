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

function readKind(name: string): Read['kind'] | undefined {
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
    doubt(expr, 'has a relative path that leaves its folder');
    for (const path of climbingPaths(text)) found.reads.push({ kind: 'mention', path, line: expr.line });
  }

  /** Returns the arguments that are left to visit. */
  function visitCall(call: Expr & { kind: 'call' }): Expr[] {
    const name = functionName(call.name);
    const [first, ...rest] = call.args;
    const kind = readKind(name);
    if (name.includes('::')) {
      if (!isPureProviderFunction(name)) doubt(call, `calls ${name}(), which may read files`);
    } else if (name === 'templatestring') {
      doubt(call, 'calls templatestring(), whose template may read files');
    } else if (first && kind) {
      const path = pathText(first, hasAnchors);
      const pattern = kind === 'folder' && rest[0] ? pathText(rest[0], hasAnchors) : '';
      if (!isKnown(path) || !isKnown(pattern)) doubt(call, `calls ${name}() with a computed path`);
      if (!isKnown(path)) return call.args;
      found.reads.push({ kind, path, line: call.line });
      if (climbs(pattern)) mention(call, `${path}/${pattern}`);
      return rest;
    } else if (first && name === 'dirname') {
      if (literalOf(first) === undefined) mention(call, `${pathText(first, hasAnchors)}/..`);
    } else if (cutters.has(name) && call.args.some((arg) => isAnchored(pathText(arg, hasAnchors)))) {
      doubt(call, `calls ${name}() on a folder's path, which may then leave that folder`);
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
