// tofu-controller's `branch-planner` ConfigMap: which objects get previews, and with which token.

import * as z from 'zod';
import { readDocuments } from '../../manifest/yaml.ts';
import type { Terraform } from '../../model/objects.ts';
import { type DataObject, keyOf, nameFromKey, type ObjectName } from '../../model/objects.ts';
import { setNameOf } from '../../model/sets.ts';
import type { ReadData } from '../../reconcile/inputs/data-reader.ts';
import { UserError } from '../../support/errors.ts';

export interface PlannerConfig {
  secret: ObjectName;
  /** An entry without a name covers its whole namespace, and one with a set's name the set's objects. */
  resources: { namespace: string; name?: string }[];
  /** If given, the only hosts to which objects of other namespaces may have the token sent. */
  hosts?: string[];
}

/** What the ConfigMap said when it was last read. */
export interface ConfigState {
  config?: PlannerConfig;
  /** Why it could not be read. */
  unreadable?: string;
}

export const defaultSecretName = 'branch-planner-token';

const resourceList = z.array(z.object({ namespace: z.string().nullish(), name: z.string().nullish() })).nullish();

export const textsIn = ({ data }: DataObject): Record<string, string> =>
  Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));

/** `given` is `NAME` or `NAMESPACE/NAME`. */
export function configPlaces(given = 'branch-planner', namespaces: (string | undefined)[] = []): ObjectName[] {
  if (given.includes('/')) return [nameFromKey(given)];
  return [...new Set(namespaces)].flatMap((namespace) => (namespace ? { namespace, name: given } : []));
}

/** Uses the first place that has the ConfigMap. If none has, it uses the first whose namespace has the default Secret. */
export async function readConfig(places: ObjectName[], read: ReadData): Promise<PlannerConfig | undefined> {
  for (const place of places) {
    const found = await read('ConfigMap', place);
    if (found) return parseConfig(place, textsIn(found));
  }
  for (const { namespace } of places) {
    const secret = { namespace, name: defaultSecretName };
    if (await read('Secret', secret)) return { secret, resources: [{ namespace }] };
  }
  return undefined;
}

export function parseConfig(place: ObjectName, data: Record<string, string>): PlannerConfig {
  const fault = (what: string) => new UserError(`ConfigMap ${keyOf(place)}: data.resources ${what}`);
  const resources = [...readDocuments(Buffer.from(data.resources ?? ''))].flatMap((document) => {
    if ('error' in document) throw fault(`is not valid YAML: ${document.error}`);
    const { success, data: list } = resourceList.safeParse(document.value);
    if (!success) throw fault('must be a list of entries with a namespace and, if wanted, a name.');
    return list ?? [];
  });
  return {
    secret: {
      namespace: data.secretNamespace?.trim() || place.namespace,
      name: data.secretName?.trim() || defaultSecretName,
    },
    resources: resources.map(({ namespace, name }) => ({
      namespace: namespace || place.namespace,
      name: name || undefined,
    })),
    hosts: data.hosts
      ?.toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean),
  };
}

export const lists = (
  config: Pick<PlannerConfig, 'resources'> | undefined,
  object: ObjectName & Pick<Terraform, 'annotations'>,
): boolean =>
  config?.resources.some(
    ({ namespace, name = object.name }) =>
      namespace === object.namespace && (name === object.name || name === setNameOf(object)),
  ) ?? false;
