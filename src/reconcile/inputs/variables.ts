// Resolves an object's variables and environment from its spec, Secrets and ConfigMaps.

import type { VariableType } from '../../model/inputs/module.ts';
import { Failure } from '../../model/problem.ts';
import type { InputObject } from '../../model/roles.ts';
import { splitAlias } from '../../model/spec.ts';
import { messageOf } from '../../support/errors.ts';
import { isRecord, leavesOf, parseJson, structureIn } from '../../support/json.ts';
import { renderTemplate } from '../../template/render.ts';
import { type DataReader, inputFailure } from './data-reader.ts';
import { resolveEnvironment } from './environment.ts';

/** A value from the spec, or text from a Secret or ConfigMap. `typed` text is an output's JSON. */
type Given = { value: unknown } | { text: string; typed: boolean };

export interface Resolved {
  variables: Map<string, Given>;
  env: Record<string, string>;
}

export async function resolveValues(object: InputObject, data: DataReader): Promise<Resolved> {
  const { spec } = object;
  const { open } = data;
  const variables = new Map<string, Given>();

  if (spec.values !== undefined) {
    const inputs = new Map<string, unknown>();
    for (const [index, { name, as }] of (spec.readInputsFromSecrets ?? []).entries()) {
      const secret = await open(`readInputsFromSecrets[${index}]`, 'Secret', { name });
      inputs.set(as, Object.fromEntries(secret.keys.map((key) => [key, typedValue(secret.take(key))])));
    }
    variables.set('values', { value: renderValues(spec.values, Object.fromEntries(inputs)) });
  }
  for (const [index, { name, value = null, valueFrom }] of (spec.vars ?? []).entries()) {
    const field = `vars[${index}].valueFrom`;
    const own = valueFrom?.fieldRef ? ownField(object, field, valueFrom.fieldRef.fieldPath) : value;
    const given = valueFrom && !valueFrom.fieldRef ? await data.takeKey(field, valueFrom) : { value: own };
    if (given) variables.set(name, given);
  }
  for (const [index, ref] of (spec.varsFrom ?? []).entries()) {
    const source = await open(`varsFrom[${index}]`, ref.kind, ref);
    for (const [key, name] of ref.varsKeys?.length ? ref.varsKeys.map(splitAlias) : source.keys.map(splitAlias)) {
      const given = source.take(key);
      if (given) variables.set(name, given);
    }
  }

  return { variables, env: await resolveEnvironment('runnerPodTemplate.spec', spec.runnerPodTemplate?.spec, data) };
}

function typedValue(given: { text: string; typed: boolean } | undefined): unknown {
  try {
    return given?.typed ? parseJson(given.text) : given?.text;
  } catch {
    return given?.text;
  }
}

/** Each string is a template of its own, so what it gives stays text and cannot change the structure. */
function renderValues(value: unknown, inputs: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => renderValues(item, inputs));
  if (isRecord(value))
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [renderValues(key, inputs), renderValues(item, inputs)]),
    );
  if (typeof value !== 'string' || !value.includes('${{')) return value;
  try {
    return renderTemplate(value, inputs, { name: 'spec.values', left: '${{', missingKey: 'error' });
  } catch (error) {
    throw new Failure('VarsGenerationFailed', messageOf(error));
  }
}

/** For a variable, `fieldRef` means a field of the Terraform object. */
function ownField(object: InputObject, field: string, path: string): string {
  const [, plain, map, key = ''] =
    /^metadata\.(?:(name|namespace|uid)|(labels|annotations)\['(.+)'\])$/.exec(path) ?? [];
  const value = plain ? object[plain as 'name'] : map && object[map as 'labels']?.[key];
  if (typeof value !== 'string') throw inputFailure(field, `the object has no field ${path}`);
  return value;
}

/** Every text that the module receives, any of which may be a path. */
export const textsOf = ({ variables, env }: Resolved): string[] => [
  ...[...variables.values()].flatMap((given) => ('text' in given ? [given.text] : leavesOf(given.value))),
  ...Object.entries(env).flatMap(([name, value]) => (name.startsWith('TF_VAR_') ? [value] : [])),
  ...Object.entries(env).flatMap(([name, value]) => (name.startsWith('TF_CLI_ARGS') ? value.split(/[\s='"]+/) : [])),
];

/** Text stays text, as upstream has it, unless the module declares a variable that text cannot satisfy. */
export function variableValues({ variables }: Resolved, types: Record<string, VariableType>): Record<string, unknown> {
  const decode = (name: string, given: Given): unknown => {
    if ('value' in given) return given.value;
    if (types[name] === 'collection') return structureIn(given.text) ?? given.text;
    return types[name] === 'any' ? typedValue(given) : given.text;
  };
  return Object.fromEntries([...variables].map(([name, given]) => [name, decode(name, given)]));
}
