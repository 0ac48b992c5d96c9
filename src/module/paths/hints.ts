// What a module's strings point at. A footprint says which files a module may read; hints say which of them it
// probably does. They decide for files that would otherwise not count, such as manifests.

import { childrenOf, type Expr, nameOf } from '../syntax/syntax.ts';
import { functionName, isAnchored, pathText, splitAtOpenPart, wordsOf } from './path-text.ts';
import { isProse } from './reads.ts';

/** The files at or below `path` whose own path ends with `ending`. Without a `path`, the folder is computed. */
export interface Hint {
  path?: string;
  ending: string;
  /** The line on which the code takes whatever files are there, so that a missing one gives no error. */
  listedAt?: number;
}

const longestPath = 1000;

/** Arguments that pack a folder. The second kind also takes names that are not paths. */
const packing = /^source_(dir|path)$/;
const packingIfPath = /^(chart|context)$/;

function hintOf(text: string): Hint[] {
  const { folder, ending } = splitAtOpenPart(text);
  if (ending === undefined) return text ? [{ path: text, ending: '' }] : [];
  if (folder) return [{ path: folder, ending }];
  if (!/\.\w+$/.test(ending)) return [];
  return [text.includes('/') ? { ending } : { path: '.', ending }];
}

/** The hints in any text, which may be a path, a command or JSON. */
export function hintsInText(text: string): Hint[] {
  const words = wordsOf(text).filter((word) => !/^\.\/?$/.test(word));
  return [...new Set([text, ...words])].filter((word) => word.length <= longestPath).flatMap(hintOf);
}

function listing(text: string, listedAt: number): Hint[] {
  const [, start = text, choices] = /^([^{}]*)\{([^{}]*)\}$/.exec(text) ?? [];
  return (choices?.split(',') ?? ['']).map((choice) => {
    const { folder, ending } = splitAtOpenPart(start + choice);
    return { path: ending === undefined ? start + choice : folder || undefined, ending: ending ?? '', listedAt };
  });
}

export function findHints(root: Expr, hasAnchors: boolean, skip: ReadonlySet<Expr> = new Set()): Hint[] {
  const hints: Hint[] = [];
  const add = (found: Hint[]) => {
    for (const hint of found) hints.push(hint);
  };
  const textOf = (expr: Expr) => pathText(expr, hasAnchors);
  /** A part of a path is no path of its own, but a call in it may name one. */
  const visitParts = (expr: Expr) => {
    if (expr.kind !== 'template' && !isAnchored(textOf(expr))) return visit(expr);
    for (const child of childrenOf(expr)) visitParts(child);
  };

  function visitArgument(name: string, value: Expr): void {
    if (isProse(name, value) || name === 'working_dir') return;
    const text = textOf(value);
    const isPath = isAnchored(text) || text.startsWith('.');
    if (value.kind !== 'object' && (packing.test(name) || (packingIfPath.test(name) && isPath))) {
      add(listing(text, value.line));
    }
    visit(value);
  }

  function visit(expr: Expr, inCall = false): void {
    if (skip.has(expr)) return;
    const text = textOf(expr);
    if (expr.kind === 'object') {
      for (const { key, value } of expr.entries) visitArgument(nameOf(key) ?? '', value);
    } else if (expr.kind === 'call' && functionName(expr.name) === 'fileset') {
      add(listing(expr.args.map(textOf).join('/'), expr.line));
      expr.args.forEach(visitParts);
    } else if (expr.kind === 'template' || isAnchored(text)) {
      // To a function, a dot is a separator.
      if (!(inCall && text === '.')) add(hintsInText(text));
      visitParts(expr);
    } else {
      for (const child of childrenOf(expr)) visit(child, expr.kind === 'call');
    }
  }

  visit(root);
  return hints;
}
