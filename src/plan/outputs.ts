import type { Output, Outputs } from '../model/job.ts';
import { type DataObject, plainKeysAnnotation, type Terraform, typeSuffix } from '../model/objects.ts';
import { Failure } from '../model/problem.ts';
import { splitAlias } from '../model/spec.ts';
import { canonicalJson, leavesOf, parseJson } from '../support/json.ts';

const stringType = '"string"';

/** A string as it is, and anything else as JSON. */
export const outputText = ({ value, type }: Output): string =>
  type === stringType ? String(JSON.parse(value)) : value;

/** The Secret that an object's outputs should be in, or nothing if there is none to write. After a destroy, `mayLack` some. */
export function outputsSecret({ spec, uid }: Terraform, outputs: Outputs, mayLack = false): DataObject | undefined {
  const wanted = spec.writeOutputsToSecret;
  if (!wanted) return undefined;
  const entries = wanted.outputs?.length ? wanted.outputs : Object.keys(outputs);
  const data: [string, string][] = [];
  const plain: string[] = [];
  for (const [name, key] of entries.map(splitAlias)) {
    const output = Object.hasOwn(outputs, name) ? outputs[name] : undefined;
    if (!output && mayLack) continue;
    if (!output) {
      throw new Failure(
        'OutputsWritingFailed',
        `spec.writeOutputsToSecret.outputs: the module has no output "${name}".`,
      );
    }
    data.push([key, outputText(output)]);
    if (output.type !== stringType) data.push([key + typeSuffix, output.type]);
    if (!output.sensitive) plain.push(key);
  }
  return {
    data: Object.fromEntries(data.map(([key, value]) => [key, Buffer.from(value).toString('base64')])),
    labels: wanted.labels,
    annotations: { ...wanted.annotations, [plainKeysAnnotation]: plain.sort().join(',') },
    owner: uid,
  };
}

/** Whether the Secret holds exactly the wanted data. Other tools may add labels and annotations. */
export function holdsOutputs(actual: DataObject | undefined, wanted: DataObject): boolean {
  const includes = (all: Record<string, string> = {}, some: Record<string, string> = {}) =>
    Object.entries(some).every(([key, value]) => all[key] === value);
  return (
    actual !== undefined &&
    canonicalJson(actual.data) === canonicalJson(wanted.data) &&
    includes(actual.labels, wanted.labels) &&
    includes(actual.annotations, wanted.annotations)
  );
}

export const secretsAmong = (outputs: Outputs): string[] =>
  Object.values(outputs).flatMap(({ sensitive, value }) => (sensitive ? leavesOf(parseJson(value)) : []));

/** In the format of `output -json`. */
export const asOutputJson = (outputs: Outputs): string =>
  canonicalJson(
    Object.fromEntries(
      Object.entries(outputs).map(([name, { value, type, sensitive }]) => [
        name,
        { value: parseJson(value), type: parseJson(type), sensitive },
      ]),
    ),
  );
