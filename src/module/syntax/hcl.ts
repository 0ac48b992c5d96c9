import type { Node, Parser } from 'web-tree-sitter';
import { type Doubt, type Expr, limits, opaque, type Parsed, stringAt, tooDeep, unparsable } from './syntax.ts';

interface Context {
  text: string;
  firstLine: number;
  fault?: Doubt;
}

/** Recovery from syntax errors can take quadratic time. A file without errors is never cut short. */
const recoveryMs = 500;

export function parseHcl(parser: Parser, source: string, firstLine = 1): Parsed {
  // The grammar needs a line end after a heredoc's closing word.
  const context: Context = { text: `${source}\n`, firstLine };
  const deadline = performance.now() + recoveryMs;
  const tree = parser.parse(context.text, null, {
    progressCallback: (state) => state.hasError && performance.now() > deadline,
  });
  if (!tree) {
    parser.reset();
    return { root: opaque(firstLine), fault: { line: firstLine, why: unparsable } };
  }
  try {
    const root = tree.rootNode;
    if (root.hasError) context.fault = { line: lineOf(firstError(root), context), why: unparsable };
    return { root: body(root, context, 0), fault: context.fault };
  } finally {
    tree.delete();
  }
}

/** Parses the text of a template file or of a JSON string, for which the grammar has no entry point of its own. */
export function parseTemplate(parser: Parser, text: string, firstLine = 1): Parsed {
  if (!/[$%]\{/.test(text)) return { root: stringAt(firstLine, text) };
  const end = 'Z9_END_OF_TEMPLATE';
  const unparsed = { root: stringAt(firstLine, text), fault: { line: firstLine, why: unparsable } };
  if (text.includes(end)) return unparsed;
  const { root, fault } = parseHcl(parser, `t = <<${end}\n${text}\n${end}`, firstLine - 1);
  const template = root.kind === 'object' ? root.entries[0]?.value : undefined;
  if (!template) return unparsed;
  // The heredoc is only a wrapper, which loses nothing but white space at the ends.
  if (template.kind === 'template' && text === text.trim()) template.form = undefined;
  return {
    root: { ...template, line: firstLine },
    fault: fault && { ...fault, line: Math.max(fault.line, firstLine) },
  };
}

const lineOf = (node: Node, context: Context) => node.startPosition.row + context.firstLine;
const textOf = (node: Node, context: Context) => context.text.slice(node.startIndex, node.endIndex);
const punctuation = /^(comment|ellipsis|(block|tuple|object|template_interpolation|template_directive)_(start|end))$/;
const partsOf = (node: Node) => node.namedChildren.filter((child) => !punctuation.test(child.type));

function firstError(root: Node): Node {
  let node = root;
  for (let level = 0; level < limits.nesting; level++) {
    const child = node.children.find((candidate) => candidate.hasError);
    if (!child) break;
    node = child;
  }
  return node;
}

function isTooDeep(node: Node, context: Context, depth: number): boolean {
  if (depth > limits.nesting) context.fault ??= { line: lineOf(node, context), why: tooDeep };
  return depth > limits.nesting;
}

function body(node: Node, context: Context, depth: number): Expr {
  return { kind: 'object', entries: entries(node, context, depth), line: lineOf(node, context) };
}

function entries(parent: Node, context: Context, depth: number): { key: Expr; value: Expr }[] {
  if (isTooDeep(parent, context, depth)) return [];
  return partsOf(parent).flatMap((node) => {
    const line = lineOf(node, context);
    const type = node.type;
    if (type === 'body' || type === 'ERROR' || type === 'object') return entries(node, context, depth + 1);
    if (type === 'block') return block(node, context, depth);
    if (type !== 'attribute' && type !== 'object_elem') return [];
    const [key, ...value] = partsOf(node).map((part) => expression(part, context, depth + 1));
    if (key?.kind === 'reference' && context.text[node.startIndex] === '(') key.form = 'computed';
    return key ? [{ key, value: single(value) ?? opaque(line, '', value) }] : [];
  });
}

function block(node: Node, context: Context, depth: number): { key: Expr; value: Expr }[] {
  const line = lineOf(node, context);
  const [key, ...labels] = partsOf(node)
    .filter((part) => part.type === 'identifier' || part.type === 'string_lit')
    .map((part) => expression(part, context, depth));
  if (!key || isTooDeep(node, context, depth + labels.length)) return [];
  const labelled = (value: Expr, label: Expr): Expr => ({ kind: 'object', entries: [{ key: label, value }], line });
  return [{ key, value: labels.reduceRight(labelled, body(node, context, depth + labels.length)) }];
}

const single = (exprs: Expr[]) => (exprs.length === 1 ? exprs[0] : undefined);
const wrappers = new Set(['literal_value', 'template_expr', 'collection_value', 'operation', 'for_expr']);

function expression(node: Node, context: Context, depth: number): Expr {
  const line = lineOf(node, context);
  if (isTooDeep(node, context, depth)) return opaque(line);
  const type = node.type;
  switch (type) {
    case 'identifier':
    case 'variable_expr':
      return { kind: 'reference', name: textOf(node, context), line };
    case 'string_lit':
    case 'quoted_template':
    case 'heredoc_template':
      return template(node, context, depth);
    case 'object':
      return body(node, context, depth);
    case 'tuple':
      return { kind: 'tuple', items: sequence(node, context, depth), line };
    case 'function_call': {
      const [name, list] = partsOf(node);
      const args = list ? sequence(list, context, depth) : [];
      const form = list && hasEllipsis(list, context) ? 'spread' : undefined;
      return { kind: 'call', name: name ? textOf(name, context) : '', args, line, form };
    }
    default: {
      const children = sequence(node, context, wrappers.has(type) ? depth : depth + 1);
      const passes = wrappers.has(type) || type === 'expression' || type === 'template_interpolation';
      const form = type === 'for_object_expr' && hasEllipsis(node, context) ? 'for_groups_expr' : type;
      return (passes && single(children)) || { kind: 'other', text: textOf(node, context), children, line, form };
    }
  }
}

/** The text is searched first, since that costs far less than asking the parser for nodes. */
const hasEllipsis = (node: Node, context: Context) =>
  textOf(node, context).includes('...') && node.namedChildren.some((child) => child.type === 'ellipsis');

/** The grammar gives `a.b.c` as three siblings. */
function sequence(parent: Node, context: Context, depth: number): Expr[] {
  const exprs: Expr[] = [];
  let open: { name: string } | undefined;
  for (const node of partsOf(parent)) {
    const type = node.type;
    if (open && type === 'get_attr') {
      open.name += textOf(node, context).trim();
      continue;
    }
    const expr = expression(node, context, depth);
    open = type === 'variable_expr' && expr.kind === 'reference' ? expr : undefined;
    exprs.push(expr);
  }
  return exprs;
}

/** Literal text is cut from the source, because the grammar's own nodes for it leave out white space. */
function template(node: Node, context: Context, depth: number): Expr {
  const line = lineOf(node, context);
  const quoted = node.type !== 'heredoc_template';
  const children = node.namedChildren;
  const opening = children[quoted ? 0 : 1];
  let from = opening?.endIndex ?? node.startIndex;
  const parts: (string | Expr)[] = [];
  const addText = (to: number) => {
    let raw = context.text.slice(from, to);
    if (!quoted && parts.length === 0) raw = raw.replace(/^\r?\n/, '');
    // The grammar overlooks an interpolation that follows the heredoc's closing word at the start of a line.
    if (/(?<!\$)\$\{|(?<!%)%\{/.test(raw)) context.fault ??= { line, why: unparsable };
    parts.push(decode(raw, quoted));
  };
  for (const insert of insertsOf(children, context, depth)) {
    addText(insert.startIndex);
    parts.push(expression(insert, context, depth + 1));
    from = insert.endIndex;
  }
  addText(node.endIndex - (quoted ? 1 : textOf(opening ?? node, context).length));
  const last = parts.at(-1);
  if (!quoted && typeof last === 'string') parts[parts.length - 1] = last.trimEnd();
  return { kind: 'template', parts, line, form: quoted ? undefined : 'inexact' };
}

/** Interpolations and the tags of directives, in the order written. */
function insertsOf(nodes: Node[], context: Context, depth: number): Node[] {
  return nodes.flatMap((node) => {
    const type = node.type;
    if (/^template_(interpolation|for_start|for_end|if_intro|else_intro|if_end)$/.test(type)) return [node];
    if (!/^template_(directive|for|if)$/.test(type) || isTooDeep(node, context, depth)) return [];
    return insertsOf(node.namedChildren, context, depth + 1);
  });
}

const escapes: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

function decode(raw: string, quoted: boolean): string {
  const text = raw.replace(/([$%])\1\{/g, '$1{');
  if (!quoted) return text;
  return text.replace(/\\(u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)/g, (_, code: string) =>
    code.length === 1
      ? (escapes[code] ?? code)
      : String.fromCodePoint(Math.min(Number.parseInt(code.slice(1), 16), 0x10ffff)),
  );
}
