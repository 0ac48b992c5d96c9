import { posix } from 'node:path';
import type { Expr } from '../syntax/syntax.ts';

// A path text is a string's value with private-use characters for what the file alone does not tell. So one analysis
// of a file serves every folder that holds a copy of it.
const MODULE = '\uE000';
const ROOT = '\uE001';
const UNKNOWN = '\uE002';
/** Ends a folder's full name: text glued on to it names a sibling. */
const END = '\uE003';

const anchors = new Map([
  ['path.module', MODULE + END],
  ['path.root', ROOT + END],
  ['path.cwd', ROOT + END],
]);
const anchored = /[\uE000\uE001]/;
const glued = /\uE003[\w.-]/;
const parentPart = /(?<!\.)\.\.[/\\]|(?<![\w.])\.\.(?![\w.])/;

/** The folders of the root module and of the module that holds the expression. */
export interface Scope {
  root: string;
  module: string;
}

export const functionName = (name: string): string => name.replace(/^core::/, '');

/** In a template file `path` is an ordinary variable, so `hasAnchors` is false there. */
export function pathText(expr: Expr, hasAnchors: boolean): string {
  if (expr.kind === 'reference') return (hasAnchors && anchors.get(expr.name)) || UNKNOWN;
  if (expr.kind === 'template') {
    const render = (part: string | Expr) =>
      typeof part === 'string' ? part.replace(/[\uE000-\uE003]/g, UNKNOWN) : pathText(part, hasAnchors);
    return expr.parts.map(render).join('');
  }
  if (expr.kind !== 'call' || !expr.args[0]) return UNKNOWN;
  switch (functionName(expr.name)) {
    case 'pathexpand':
      return pathText(expr.args[0], hasAnchors);
    case 'abspath': {
      const path = pathText(expr.args[0], hasAnchors);
      return `${path.startsWith('/') || anchored.test(path) ? '' : `${ROOT}/`}${path}${END}`;
    }
    default:
      return UNKNOWN;
  }
}

export const isAnchored = (text: string): boolean => anchored.test(text);

/** `path.module` is relative to the root module, so `${path.cwd}/${path.module}` is the same folder. */
const simplified = (text: string) => text.replaceAll(END, '').replace(/^[\uE001.]\/+(?=[\uE000\uE001])/, '');

export const isKnown = (text: string): boolean =>
  !text.includes(UNKNOWN) && !/\uE003[^/\uE003]/.test(text) && !anchored.test(simplified(text).slice(1));

/** Whether a string that is not known to be a path holds one that leaves its folder. */
export const climbs = (text: string): boolean =>
  parentPart.test(text) || glued.test(text) || (anchored.test(text) && /\bdirname\b/.test(text));

export const wordsOf = (text: string): string[] => text.split(/[\s"'`=:,;|&<>()[\]{}@]+/);

/** Of a path with wildcards or computed parts, the folder before the first and the text after the last. */
export function splitAtOpenPart(text: string): { folder?: string; ending?: string } {
  const parts = text.split(/[*?[\]{}\uE002]/);
  const [start = ''] = parts;
  return parts.length > 1 ? { folder: start.slice(0, start.lastIndexOf('/') + 1), ending: parts.at(-1) } : {};
}

/** The known paths that leave their folder in a string, which may be a command. Of a computed one, its folder. */
export function climbingPaths(text: string): string[] {
  const whole = /^(\.\.\/|[\uE000\uE001]).{0,1000}$/.test(text) ? [text] : [];
  return [...new Set([...whole, ...wordsOf(text)])]
    .map((word) => {
      const open = word.search(/[*?\uE002]/);
      return open < 0 ? word : word.slice(0, word.lastIndexOf('/', open) + 1);
    })
    .filter((path) => parentPart.test(path) && isKnown(path));
}

/** A known path text as a path from the source's root, still with its `..` parts. Absolute and `~` paths have none. */
export function sourcePath(text: string, scope: Scope): string | undefined {
  const path = simplified(text);
  if (posix.isAbsolute(path) || /^~(\/|$)/.test(path)) return undefined;
  return `./${path.startsWith(MODULE) ? scope.module : scope.root}/${path.replace(anchored, '')}`;
}
