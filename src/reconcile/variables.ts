// Resolves an object's variables and environment from its spec, Secrets and ConfigMaps.
import { Failure } from '../model/errors.ts';
import { leavesOf, parseJson, structureIn } from '../model/json.ts';
import type { VariableType } from '../model/module.ts';
import { type DataKind, type DataObject, plainKeysAnnotation, type Terraform, typeSuffix } from '../model/objects.ts';
import type { ValueFrom } from '../model/schema/terraform.ts';
import { splitAlias } from '../model/spec.ts';

export type ReadData = (kind: DataKind, name: string) => Promise<DataObject | undefined>;

/** A value from the spec, or text from a Secret or ConfigMap. `typed` text is an output's JSON. */
type Given = { value: unknown } | { text: string; typed: boolean };

export interface Resolved {
  variables: Map<string, Given>;
  env: Record<string, string>;
  secrets: string[];
  absent: string[];
}

interface Ref {
  name: string;
  optional?: boolean;
}

export async function resolveValues({ spec, namespace }: Terraform, read: ReadData): Promise<Resolved> {
  const variables = new Map<string, Given>();
  const env = new Map<string, string>();
  const secrets = new Set<string>();
  const absent = new Set<string>();
  const fail = (field: string, what: string) => new Failure('VarsGenerationFailed', `spec.${field}: ${what}.`);

  async function open(field: string, kind: DataKind, ref: Ref) {
    const label = `${kind} ${namespace}/${ref.name}`;
    const object = await read(kind, ref.name);
    if (!object && !ref.optional) throw fail(field, `${label} does not exist`);
    if (!object) absent.add(label);
    const data = new Map(Object.entries(object?.data ?? {}));
    const plain = object?.owner ? (object.annotations?.[plainKeysAnnotation]?.split(',') ?? []) : [];
    const isType = (key: string) => key.endsWith(typeSuffix) && data.has(key.slice(0, -typeSuffix.length));
    return {
      keys: [...data.keys()].filter((key) => !isType(key)),
      take(key: string, mayLack = false) {
        const encoded = data.get(key);
        if (encoded === undefined && object && !mayLack) throw fail(field, `${label} has no key "${key}"`);
        if (encoded === undefined) return undefined;
        const text = Buffer.from(encoded, 'base64').toString();
        if (kind === 'Secret' && !plain.includes(key)) secrets.add(text);
        return { text, typed: data.has(key + typeSuffix) };
      },
    };
  }

  async function fromKey(field: string, { secretKeyRef, configMapKeyRef }: ValueFrom) {
    const ref = secretKeyRef ?? configMapKeyRef;
    return ref && (await open(field, secretKeyRef ? 'Secret' : 'ConfigMap', ref)).take(ref.key, ref.optional);
  }

  for (const [index, { name, value = null, valueFrom }] of (spec.vars ?? []).entries()) {
    const given = valueFrom ? await fromKey(`vars[${index}].valueFrom`, valueFrom) : { value };
    if (given) variables.set(name, given);
  }
  for (const [index, ref] of (spec.varsFrom ?? []).entries()) {
    const source = await open(`varsFrom[${index}]`, ref.kind, ref);
    for (const [key, name] of ref.varsKeys?.length ? ref.varsKeys.map(splitAlias) : source.keys.map(splitAlias)) {
      const given = source.take(key);
      if (given) variables.set(name, given);
    }
  }

  const pod = spec.runnerPodTemplate?.spec;
  for (const [index, { prefix = '', secretRef, configMapRef }] of (pod?.envFrom ?? []).entries()) {
    const ref = secretRef ?? configMapRef;
    const source =
      ref && (await open(`runnerPodTemplate.spec.envFrom[${index}]`, secretRef ? 'Secret' : 'ConfigMap', ref));
    for (const key of source?.keys ?? []) env.set(prefix + key, source?.take(key)?.text ?? '');
  }
  for (const [index, { name, value = '', valueFrom }] of (pod?.env ?? []).entries()) {
    const text = valueFrom
      ? (await fromKey(`runnerPodTemplate.spec.env[${index}]`, valueFrom))?.text
      : expandReferences(value, env);
    if (text !== undefined) env.set(name, text);
  }
  return { variables, env: Object.fromEntries(env), secrets: [...secrets], absent: [...absent].sort() };
}

/** As in a pod: `$(NAME)` is an earlier variable, `$$` is `$`, and an unknown name stays as it is. */
export const expandReferences = (value: string, env: ReadonlyMap<string, string>): string =>
  value.replace(/\$\$|\$\(([^)]*)\)/g, (match, name?: string) => (name === undefined ? '$' : (env.get(name) ?? match)));

/** Every text that the module receives, any of which may be a path. */
export const textsOf = ({ variables, env }: Resolved): string[] => [
  ...[...variables.values()].flatMap((given) => ('text' in given ? [given.text] : leavesOf(given.value))),
  ...Object.entries(env).flatMap(([name, value]) => (name.startsWith('TF_VAR_') ? [value] : [])),
];

/** Text stays text, as upstream has it, unless the module declares a variable that text cannot satisfy. */
export function variableValues({ variables }: Resolved, types: Record<string, VariableType>): Record<string, unknown> {
  const decode = (name: string, given: Given): unknown => {
    if ('value' in given) return given.value;
    if (types[name] === 'collection') return structureIn(given.text) ?? given.text;
    if (types[name] !== 'any' || !given.typed) return given.text;
    try {
      return parseJson(given.text);
    } catch {
      return given.text;
    }
  };
  return Object.fromEntries([...variables].map(([name, given]) => [name, decode(name, given)]));
}
