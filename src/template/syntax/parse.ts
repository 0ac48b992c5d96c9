import { Fault, raise } from '../fault.ts';
import { checkLength, resetSteps } from '../limits.ts';
import { accept, type Cursor, closeAction, nested, peek, take, unexpected } from './cursor.ts';
import { lex } from './lex.ts';
import { stringLiteral } from './literals.ts';
import { parsePipeline } from './parse-pipeline.ts';
import type { Branch, Node, Pipeline, Program } from './syntax.ts';

interface Parser extends Cursor {
  templates: Map<string, Node[]>;
  inRange: boolean;
}

export function parse(source: string, name: string, left: string): Program {
  resetSteps();
  checkLength(source.length);
  const tokens = lex(source, left);
  const [templates, literals] = [new Map<string, Node[]>(), new Set<string>()];
  const parser: Parser = { tokens, index: 0, depth: 0, variables: ['$'], literals, templates, inRange: false };
  try {
    const main = parseList(parser);
    if (parser.index < tokens.length) unexpected(peek(parser));
    define(parser, name, main);
    return { main: templates.get(name) ?? main, templates, literals };
  } catch (error) {
    if (error instanceof Fault) error.at ??= tokens[parser.index - 1]?.at;
    throw error;
  }
}

/** Parses up to the end of the text, or up to the word `end` or `else`, which it leaves. */
function parseList(parser: Parser): Node[] {
  const nodes: Node[] = [];
  while (parser.index < parser.tokens.length) {
    const { kind, text, at } = take(parser);
    if (kind === 'text') nodes.push({ kind, text, at });
    else if (['end', 'else'].includes(peek(parser).text)) break;
    else if (parser.depth === 0 && accept(parser, 'define')) {
      const name = parseName(parser);
      closeAction(parser);
      parseDefinition(parser, name);
    } else nodes.push(parseAction(parser, at));
  }
  return nodes;
}

function parseAction(parser: Parser, at: number): Node {
  for (const kind of ['if', 'with', 'range'] as const) {
    if (accept(parser, kind)) return nested(parser, () => parseControl(parser, kind, at));
  }
  for (const kind of ['break', 'continue'] as const) {
    if (!accept(parser, kind)) continue;
    closeAction(parser);
    return parser.inRange ? { kind, at } : raise(`${kind} is outside a range`);
  }
  if (accept(parser, 'define')) raise('define is only allowed at the top level');
  const isBlock = accept(parser, 'block');
  if (!isBlock && !accept(parser, 'template')) return { kind: 'action', at, pipeline: parseToClose(parser) };
  const name = parseName(parser);
  const pipeline = isBlock || peek(parser).kind !== 'close' ? parsePipeline(parser) : undefined;
  closeAction(parser);
  if (isBlock) parseDefinition(parser, name);
  return { kind: 'template', at, name, pipeline };
}

function parseControl(parser: Parser, kind: 'if' | 'with' | 'range', at: number): Node {
  const { inRange } = parser;
  const scope = parser.variables.length;
  const parseBranch = (): Branch => {
    const pipeline = parseToClose(parser, kind === 'range' ? 2 : 1);
    parser.inRange = inRange || kind === 'range';
    const body = parseList(parser);
    parser.inRange = inRange;
    return { pipeline, body };
  };
  const first = parseBranch();
  const branches = [first];
  let otherwise: Node[] | undefined;
  while (!otherwise && accept(parser, 'else')) {
    if (kind !== 'range' && accept(parser, kind)) branches.push(parseBranch());
    else {
      closeAction(parser);
      otherwise = parseList(parser);
    }
  }
  parseEnd(parser);
  parser.variables.length = scope;
  otherwise ??= [];
  return kind === 'range' ? { kind, at, ...first, otherwise } : { kind, at, branches, otherwise };
}

function parseDefinition(parser: Parser, name: string): void {
  const { variables, inRange } = parser;
  Object.assign(parser, { variables: ['$'], inRange: false });
  const body = nested(parser, () => parseList(parser));
  parseEnd(parser);
  Object.assign(parser, { variables, inRange });
  define(parser, name, body);
}

/** As in Go, a definition of only white space neither replaces another nor stands in its way. */
function define({ templates }: Parser, name: string, body: Node[]): void {
  const isBlank = (nodes: Node[]) => nodes.every((node) => node.kind === 'text' && !node.text.trim());
  if (isBlank(templates.get(name) ?? [])) templates.set(name, body);
  else if (!isBlank(body)) raise(`the template ${JSON.stringify(name)} is defined twice`);
}

function parseName(parser: Parser): string {
  const { kind, text } = take(parser);
  return kind === 'string' ? stringLiteral(text) : raise('the name of a template must be a quoted string');
}

function parseToClose(parser: Parser, mostVariables = 1): Pipeline {
  const pipeline = parsePipeline(parser, mostVariables);
  closeAction(parser);
  return pipeline;
}

function parseEnd(parser: Parser): void {
  if (!accept(parser, 'end')) unexpected(peek(parser));
  closeAction(parser);
}
