import { raise } from '../fault.ts';
import { checkFunction } from '../functions/index.ts';
import { spend } from '../limits.ts';
import { accept, type Cursor, nested, peek, take, unexpected } from './cursor.ts';
import { characterLiteral, numberLiteral, stringLiteral } from './literals.ts';
import type { Call, Expression, Pipeline } from './syntax.ts';

/** Parses up to the end of the action or the closing parenthesis, which it leaves. */
export function parsePipeline(cursor: Cursor, mostVariables = 1): Pipeline {
  const { variables, declares } = parseTargets(cursor, mostVariables);
  const first = parseCommand(cursor);
  const stages: Call[] = [];
  while (accept(cursor, '|')) {
    const stage = parseCommand(cursor);
    stages.push(stage.kind === 'call' ? stage : raise('only a function can follow |', stage.at));
  }
  if (declares) cursor.variables.push(...variables);
  return { variables, declares, first, stages };
}

function parseTargets(cursor: Cursor, most: number): Pick<Pipeline, 'variables' | 'declares'> {
  const start = cursor.index;
  const variables: string[] = [];
  while (peek(cursor).kind === 'variable') {
    variables.push(take(cursor).text);
    if (accept(cursor, ':=')) return { variables, declares: true };
    if (accept(cursor, '=')) return { variables: variables.map((name) => known(cursor, name)), declares: false };
    if (variables.length === most || !accept(cursor, ',')) break;
  }
  cursor.index = start;
  return { variables: [], declares: false };
}

function known(cursor: Cursor, name: string): string {
  spend(cursor.variables.length / 32);
  return cursor.variables.includes(name) ? name : raise(`the variable ${name} is not defined`);
}

function parseCommand(cursor: Cursor): Expression {
  const head = parseOperand(cursor);
  if (head.kind === 'constant' && head.value === null) raise('nil is not a command');
  for (let next = peek(cursor); next.kind !== 'close' && !['|', ')'].includes(next.text); next = peek(cursor)) {
    if (!next.spaced) unexpected(next);
    const operand = parseOperand(cursor);
    if (head.kind !== 'call') raise('only a function takes arguments', head.at);
    head.args.push(operand);
  }
  return head;
}

function parseOperand(cursor: Cursor): Expression {
  const { at, kind } = peek(cursor);
  const names = kind === 'field' ? [take(cursor).text.slice(1)] : [];
  const of: Expression = kind === 'field' ? { kind: 'dot', at } : parseTerm(cursor);
  while (peek(cursor).kind === 'field' && !peek(cursor).spaced) names.push(take(cursor).text.slice(1));
  return names.length ? { kind: 'fields', at, of, names } : of;
}

function parseTerm(cursor: Cursor): Expression {
  const token = take(cursor);
  const { kind, text, at } = token;
  if (kind === 'string') {
    const value = stringLiteral(text);
    cursor.literals.add(value);
    return { kind: 'constant', at, value };
  }
  if (kind === 'number') return { kind: 'constant', at, value: numberLiteral(text) };
  if (kind === 'character') return { kind: 'constant', at, value: characterLiteral(text) };
  if (kind === 'variable') return { kind: 'variable', at, name: known(cursor, text) };
  if (text === 'true' || text === 'false') return { kind: 'constant', at, value: text === 'true' };
  if (text === 'nil') return { kind: 'constant', at, value: null };
  if (kind === 'word') return { kind: 'call', at, name: checkFunction(text), args: [] };
  if (text === '.') return { kind: 'dot', at };
  if (text !== '(') return kind === 'close' ? raise('a value is missing', at) : unexpected(token);
  const pipeline = nested(cursor, () => parsePipeline(cursor));
  return accept(cursor, ')') ? { kind: 'group', at, pipeline } : raise('a parenthesis is not closed', at);
}
