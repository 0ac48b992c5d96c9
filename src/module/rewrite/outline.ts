// Where the blocks and references of a configuration file are in its text.

import type { Node, Parser } from 'web-tree-sitter';
import { Deferred } from '../../model/inputs/planned.ts';
import { parseHcl } from '../syntax/hcl.ts';
import type { CodeFile, Edit, Span } from './files.ts';

export interface Attribute extends Span {
  name: string;
  expression: string;
}

export interface Block extends Span {
  type: string;
  labels: string[];
  attributes: Attribute[];
  blocks: Block[];
}

export interface Reference {
  start: number;
  /** The names up to the first index, such as `var`, `subnet`, `id`, each with the place where it ends. */
  steps: { name: string; end: number }[];
  /** The names that the `for` expressions and `dynamic` blocks around it define. */
  bound: string[];
}

export interface Outline {
  blocks: Block[];
  /** Those to a value of `var` or `data`. An entry of `depends_on` reads none. */
  references: Reference[];
}

export function outlineOf(parser: Parser, { path, text }: CodeFile): Outline {
  const { fault } = parseHcl(parser, text);
  // The grammar needs a line end after a heredoc's closing word.
  const tree = fault ? null : parser.parse(`${text}\n`);
  if (!tree) throw new Deferred(`Planned values cannot be put into ${path}, which ${fault?.why ?? 'is too large'}.`);
  try {
    const references = tree.rootNode.descendantsOfType('variable_expr').flatMap((node) => referenceAt(node, text));
    return { blocks: childrenOf(bodyOf(tree.rootNode), 'block').map(blockAt), references };
  } finally {
    tree.delete();
  }
}

const childrenOf = (node: Node | undefined, ...types: string[]) =>
  node?.namedChildren.filter((child) => types.includes(child.type)) ?? [];
const bodyOf = (node: Node) => childrenOf(node, 'body')[0];
const spanOf = (node: Node): Span => ({ start: node.startIndex, end: node.endIndex });
const headOf = (block: Node) => childrenOf(block, 'identifier', 'string_lit').map(({ text }) => text.replace(/"/g, ''));

const attributesOf = (block: Node): Attribute[] =>
  childrenOf(bodyOf(block), 'attribute').map((node) => ({
    ...spanOf(node),
    name: node.firstNamedChild?.text ?? '',
    expression: childrenOf(node, 'expression')[0]?.text ?? '',
  }));

function blockAt(node: Node): Block {
  const [type = '', ...labels] = headOf(node);
  const blocks = childrenOf(bodyOf(node), 'block').map(blockAt);
  return { ...spanOf(node), type, labels, attributes: attributesOf(node), blocks };
}

const gap = String.raw`(?:\s|/\*(?:(?!\*/)[^])*\*/|(?:#|//)[^\n]*\n)*`;
const step = new RegExp(String.raw`${gap}\.${gap}([\p{ID_Start}_][\p{ID_Continue}-]*)`, 'uy');

/** The steps are read from the text, since the grammar puts them at different levels around operators. */
function referenceAt(node: Node, text: string): Reference[] {
  const root = node.text;
  if (root !== 'var' && root !== 'data') return [];
  const bound: string[] = [];
  for (let inner = node, outer = node.parent; outer; inner = outer, outer = outer.parent) {
    if (outer.type === 'attribute' && outer.firstNamedChild?.text === 'depends_on') return [];
    bound.push(...boundBy(outer, inner, node));
  }
  if (bound.includes(root)) return [];
  const steps = [{ name: root, end: node.endIndex }];
  step.lastIndex = node.endIndex;
  for (let found = step.exec(text); found; found = step.exec(text))
    steps.push({ name: found[1] ?? '', end: step.lastIndex });
  return [{ start: node.startIndex, steps, bound }];
}

/** The names that `outer` defines for a reference inside its child `inner`. The collection itself does not see them. */
function boundBy(outer: Node, inner: Node, reference: Node): string[] {
  if (outer.type === 'block') return iteratorOf(outer, reference);
  if (!/^(for_tuple_expr|for_object_expr|template_for)$/.test(outer.type)) return [];
  const [intro] = childrenOf(outer, 'for_intro', 'template_for_start');
  return intro?.id === inner.id ? [] : childrenOf(intro, 'identifier').map(({ text }) => text);
}

function iteratorOf(block: Node, { startIndex }: Node): string[] {
  const [type, label = ''] = headOf(block);
  if (type !== 'dynamic') return [];
  const named = (wanted: string) => attributesOf(block).find(({ name }) => name === wanted);
  const collection = named('for_each');
  return collection && isWithin(collection, startIndex) ? [] : [named('iterator')?.expression ?? label];
}

export const isWithin = ({ start, end }: Span, index: number): boolean => start <= index && index < end;

/** Puts a local value in place of a reference's first steps. */
export function toLocal({ path }: CodeFile, { start, steps, bound }: Reference, count: number, local: string): Edit {
  if (bound.includes('local'))
    throw new Deferred(`Planned values cannot be put into ${path}, where a loop has a variable named "local".`);
  return { start, end: steps[count - 1]?.end ?? start, text: `local.${local}` };
}
