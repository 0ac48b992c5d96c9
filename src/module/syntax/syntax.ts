/**
 * The little of HCL that the analysis needs. Both syntaxes take the shape of the JSON one: a body is an object, and a
 * block is an entry whose labels are the keys of nested objects.
 *
 * `form` holds what only evaluation needs. An `inexact` template's text differs from its value in white space, a
 * `computed` reference is an object's key in parentheses, and the form of `other` is its name in the grammar.
 */
export type Expr = { line: number } & (
  | { kind: 'template'; parts: (string | Expr)[]; form?: 'inexact' }
  | { kind: 'reference'; name: string; form?: 'computed' }
  | { kind: 'call'; name: string; args: Expr[]; form?: 'spread' }
  | { kind: 'object'; entries: { key: Expr; value: Expr }[] }
  | { kind: 'tuple'; items: Expr[] }
  | { kind: 'other'; text: string; children: Expr[]; form?: string }
);

/** Something in a file that rules out a proof. `why` follows the file and line in a sentence. */
export interface Doubt {
  line: number;
  why: string;
}

/** With a `fault`, `root` holds only what could be made out. */
export interface Parsed {
  root: Expr;
  fault?: Doubt;
}

export interface Block {
  labels: string[];
  body: Expr;
}

export const limits = { fileBytes: 2 ** 20, nesting: 200 };

export const tooDeep = `nests more than ${limits.nesting} levels deep`;
export const unparsable = 'cannot be parsed';

export const stringAt = (line: number, text: string): Expr => ({ kind: 'template', parts: [text], line });
export const opaque = (line: number, text = '', children: Expr[] = []): Expr => ({
  kind: 'other',
  text,
  children,
  line,
});

/** The value of a string without interpolations. */
export function literalOf(expr: Expr | undefined): string | undefined {
  if (expr?.kind !== 'template') return undefined;
  return expr.parts.every((part) => typeof part === 'string') ? expr.parts.join('') : undefined;
}

/** The value of a string, or the name where HCL also takes a bare word. */
export const nameOf = (expr: Expr | undefined): string | undefined =>
  expr?.kind === 'reference' ? expr.name : literalOf(expr);

export const isTrue = (value: Expr) => (value.kind === 'other' ? value.text : nameOf(value))?.trim() === 'true';

export function childrenOf(expr: Expr): Expr[] {
  switch (expr.kind) {
    case 'template':
      return expr.parts.filter((part) => typeof part !== 'string');
    case 'reference':
      return [];
    case 'call':
      return expr.args;
    case 'object':
      return expr.entries.flatMap(({ key, value }) => [key, value]);
    case 'tuple':
      return expr.items;
    case 'other':
      return expr.children;
  }
}

export const contains = (expr: Expr, test: (expr: Expr) => boolean): boolean =>
  test(expr) || childrenOf(expr).some((child) => contains(child, test));

/** JSON may put a list of objects wherever a body or a level of labels goes. */
export function entriesOf(expr: Expr): { key: Expr; value: Expr }[] {
  if (expr.kind === 'tuple') return expr.items.flatMap(entriesOf);
  return expr.kind === 'object' ? expr.entries : [];
}

/** The values of a body's arguments or nested blocks of one name. */
export const valuesOf = (body: Expr, name: string): Expr[] =>
  entriesOf(body)
    .filter(({ key }) => nameOf(key) === name)
    .map(({ value }) => value);

/** The same, at any depth. */
export const valuesBelow = (expr: Expr, name: string): Expr[] => [
  ...(expr.kind === 'object' ? valuesOf(expr, name) : []),
  ...childrenOf(expr).flatMap((child) => valuesBelow(child, name)),
];

export function blocksOf(parent: Expr, type: string, labelCount: number): Block[] {
  let blocks = valuesOf(parent, type).map((body): Block => ({ labels: [], body }));
  for (let level = 0; level < labelCount; level++) {
    blocks = blocks.flatMap(({ labels, body }) =>
      entriesOf(body).map(({ key, value }) => ({ labels: [...labels, nameOf(key) ?? ''], body: value })),
    );
  }
  return blocks;
}

/** What one argument means in each block of a type that sets it, with the block's name. */
export const argumentByBlock = <T>(root: Expr, type: string, argument: string, meaning: (value: Expr) => T) =>
  blocksOf(root, type, 1).flatMap(({ labels: [name = ''], body }) =>
    valuesOf(body, argument).map((value): [string, T] => [name, meaning(value)]),
  );
