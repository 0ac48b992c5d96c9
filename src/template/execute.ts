import { evaluatePipeline, type Scope, variable } from './evaluate.ts';
import { Fault, raise } from './fault.ts';
import { deeper, limits, resetSteps, spend } from './limits.ts';
import { show } from './print.ts';
import type { Node, Program } from './syntax/syntax.ts';
import { fromData, isNil, isTrue, kindOf, sortedEntries, type Value } from './value.ts';

type Jump = 'break' | 'continue' | undefined;
type Write = (text: string) => void;

export function execute(program: Program, data: unknown, strict: boolean): string {
  resetSteps();
  let output = '';
  const write = (text: string) => {
    output += text;
    if (output.length > limits.characters) raise(`the output is longer than ${limits.characters} characters`);
  };
  const dot = fromData(data) ?? undefined;
  runList(program.main, { program, strict, dot, depth: 0, variables: [{ name: '$', value: dot }] }, write);
  return output;
}

function runList(nodes: Node[], outer: Scope, write: Write): Jump {
  const scope = { ...outer, depth: deeper(outer.depth) };
  for (const node of nodes) {
    const known = scope.variables.length;
    try {
      spend();
      const jump = run(node, scope, write);
      if (jump) return jump;
    } catch (error) {
      if (error instanceof Fault) error.at ??= node.at;
      throw error;
    } finally {
      if ('otherwise' in node) scope.variables.length = known;
    }
  }
  return undefined;
}

function run(node: Node, scope: Scope, write: Write): Jump {
  switch (node.kind) {
    case 'text':
      return void write(node.text);
    case 'action': {
      const value = evaluatePipeline(node.pipeline, scope);
      if (!node.pipeline.variables.length) write(isNil(value) ? '<no value>' : show(value));
      return undefined;
    }
    case 'if':
    case 'with':
      for (const { pipeline, body } of node.branches) {
        const dot = evaluatePipeline(pipeline, scope);
        if (isTrue(dot)) return runList(body, node.kind === 'with' ? { ...scope, dot } : scope, write);
      }
      return runList(node.otherwise, scope, write);
    case 'range':
      return runRange(node, scope, write);
    case 'template': {
      const body = scope.program.templates.get(node.name) ?? raise(`there is no template ${JSON.stringify(node.name)}`);
      const dot = node.pipeline && evaluatePipeline(node.pipeline, scope);
      return runList(body, { ...scope, dot, variables: [{ name: '$', value: dot }] }, write);
    }
    default:
      return node.kind;
  }
}

function runRange({ pipeline, body, otherwise }: Node & { kind: 'range' }, scope: Scope, write: Write): Jump {
  const subject = evaluatePipeline(pipeline, scope);
  const [item, key] = pipeline.variables.map((name) => variable(name, scope)).reverse();
  if (key && typeof subject === 'bigint') raise('a range over an integer takes one variable');
  const known = scope.variables.length;
  let empty = true;
  for (const [index, dot] of entriesOf(subject)) {
    empty = false;
    if (key) key.value = index;
    if (item) item.value = dot;
    if (runList(body, { ...scope, dot }, write) === 'break') break;
    scope.variables.length = known;
  }
  return empty ? runList(otherwise, scope, write) : undefined;
}

function* entriesOf(subject: Value): Generator<[Value, Value]> {
  if (subject instanceof Map) yield* sortedEntries(subject);
  else if (Array.isArray(subject)) for (const [index, item] of subject.entries()) yield [BigInt(index), item];
  else if (typeof subject === 'bigint') for (let index = 0n; index < subject; index++) yield [index, index];
  else if (!isNil(subject)) raise(`cannot range over a value of kind ${kindOf(subject)}`);
}
