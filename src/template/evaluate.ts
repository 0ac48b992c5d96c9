import { Fault, Refusal, raise } from './fault.ts';
import { callFunction } from './functions/index.ts';
import { deeper, spend } from './limits.ts';
import type { Call, Expression, Pipeline, Program } from './syntax/syntax.ts';
import { isNil, isTrue, kindOf, type Value } from './value.ts';

export interface Scope {
  program: Program;
  strict: boolean;
  dot: Value;
  depth: number;
  /** Innermost last. */
  variables: { name: string; value: Value }[];
}

/** Evaluates a pipeline, and sets the variables that it names. */
export function evaluatePipeline(pipeline: Pipeline, scope: Scope): Value {
  let value = evaluate(pipeline.first, scope);
  for (const stage of pipeline.stages) value = call(stage, scope, [value]);
  value ??= undefined;
  for (const name of pipeline.variables) {
    if (pipeline.declares) scope.variables.push({ name, value });
    else variable(name, scope).value = value;
  }
  return value;
}

export function variable(name: string, { variables }: Scope): Scope['variables'][number] {
  spend(variables.length / 16);
  return variables.findLast((entry) => entry.name === name) ?? raise(`the variable ${name} is not defined`);
}

function evaluate(expression: Expression, scope: Scope): Value {
  spend();
  switch (expression.kind) {
    case 'constant':
      return expression.value;
    case 'dot':
      return scope.dot;
    case 'variable':
      return variable(expression.name, scope).value;
    case 'group':
      return evaluatePipeline(expression.pipeline, { ...scope, depth: deeper(scope.depth) });
    case 'call':
      return call(expression, scope, []);
    case 'fields':
      return expression.names.reduce(
        (value: Value, name) => field(value, name, scope.strict, expression.at),
        evaluate(expression.of, scope),
      );
  }
}

function field(value: Value, name: string, strict: boolean, at: number): Value {
  spend();
  if (value instanceof Map && value.has(name)) return value.get(name);
  if (value instanceof Map || value === undefined) return strict ? raise(`there is no key "${name}"`, at) : undefined;
  return raise(`cannot read the key "${name}" of ${isNil(value) ? 'nil' : `a value of kind ${kindOf(value)}`}`, at);
}

function call({ name, args, at }: Call, scope: Scope, piped: Value[]): Value {
  const values: Value[] = [];
  for (const arg of args) {
    const value = evaluate(arg, scope) ?? null;
    if ((name === 'and' || name === 'or') && isTrue(value) === (name === 'or')) return value;
    values.push(value);
  }
  try {
    return callFunction(name, [...values, ...piped.map((value) => value ?? null)]);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    const spelledOut = error instanceof Refusal && scope.program.literals.has(error.reason);
    return raise(`${name}: ${spelledOut ? error.reason.replace(/\.$/, '') : error.message}`, at);
  }
}
