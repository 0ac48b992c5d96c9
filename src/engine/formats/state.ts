import type { Outputs } from '../../model/job.ts';
import type { StateVersion } from '../../model/records/plan.ts';
import type { FailedCheck, InventoryEntry } from '../../model/status.ts';
import { canonicalJson, parseBulkJson, toJson } from '../../support/json.ts';
import { type Bytes, partBytes } from '../../support/large/bytes.ts';
import { parseLargeJson } from '../../support/large/json.ts';
import { failedInState, type StoredCheck } from './checks.ts';
import { type Identifiers, identifiersOf, type StoredInstance } from './identifiers.ts';

interface StateFile {
  lineage?: string;
  serial?: number;
  check_results?: StoredCheck[] | null;
  outputs?: Record<string, { value: unknown; type: unknown; sensitive?: boolean }>;
  resources?: {
    module?: string;
    mode: string;
    type: string;
    name: string;
    provider?: string;
    instances?: ({ index_key?: unknown; deposed?: string } & StoredInstance)[];
  }[];
}

export interface StateResource extends Identifiers {
  address: string;
  type: string;
  /** `namespace/name`. */
  provider: string;
  /** The key of an object that has been replaced, and is yet to be destroyed. */
  deposed?: string;
}

export interface State extends StateVersion {
  outputs: Outputs;
  /** It holds no managed resources and no outputs. */
  empty: boolean;
  /** The managed resources' IDs, by address. */
  ids: Map<string, string>;
  inventory(): InventoryEntry[];
  /** Of its resources and data sources. */
  types(): string[];
  /** The managed resources as the backend has them, with deposed objects. */
  resources(): StateResource[];
  /** The outputs as the backend has them. In a plan's state, `outputs` are the planned ones. */
  storedOutputs(): Outputs;
  /** As the last apply found them. */
  failedChecks: FailedCheck[];
  idOf(address: string): string | undefined;
  /** Equal for two states that differ only in lineage, serial and layout. */
  content(): string;
  /** Whether state holds the managed resource at this address. */
  holds(address: string): boolean;
}

/** Reads a state file. An empty text is what the engine gives when there is no state. */
export function readState(text: string | Bytes): State {
  const json = typeof text === 'string' ? Buffer.from(text) : text;
  const isBlank = json.length <= partBytes && !json.toString().trim();
  const state = (isBlank ? {} : parseLargeJson(json)) as StateFile;
  const outputs = Object.entries(state.outputs ?? {}).map(([name, { value, type, sensitive }]) => [
    name,
    { value: toJson(value), type: toJson(type), sensitive: Boolean(sensitive) },
  ]);
  const managed = (state.resources ?? []).filter(({ mode }) => mode === 'managed');
  const objects = managed.flatMap(({ module, type, name, provider = '', instances = [] }) =>
    instances.map((instance) => ({
      address: addressOf(`${module ? `${module}.` : ''}${type}.${name}`, instance.index_key),
      type,
      provider,
      instance,
    })),
  );
  const current = objects.filter(({ instance }) => !instance.deposed);
  const ids = new Map(current.map(({ address, instance }) => [address, String(instance.attributes?.id || '')]));
  function idOf(address: string): string | undefined {
    const [, resource = address, key] = /^(.*?\.[^.[\]"]+)\[(\d+|"(?:[^"\\]|\\.)*")\]$/s.exec(address) ?? [];
    return ids.get(addressOf(resource, key === undefined ? undefined : parseKey(key)));
  }
  return {
    lineage: state.lineage ?? '',
    serial: state.serial ?? 0,
    outputs: Object.fromEntries(outputs),
    empty: !outputs.length && !managed.some(({ instances }) => instances?.length),
    ids,
    failedChecks: failedInState(state.check_results ?? []),
    types: () => (state.resources ?? []).map(({ type }) => type),
    inventory: () =>
      managed.flatMap(({ name, type, instances = [] }) =>
        instances.map(({ attributes }) => ({ n: name, t: type, id: String(attributes?.arn ?? attributes?.id ?? '') })),
      ),
    resources: () =>
      objects.map(({ address, type, provider, instance }) => ({
        address,
        deposed: instance.deposed,
        type,
        provider: /([^/"]+\/[^/"]+)"\]/.exec(provider)?.[1] ?? provider,
        ...identifiersOf(instance),
      })),
    storedOutputs: () => Object.fromEntries(outputs),
    idOf,
    holds: (address) => idOf(address) !== undefined,
    content: () => canonicalJson([state.outputs ?? {}, state.resources ?? []]),
  };
}

export const withVersion = (text: string, { lineage, serial }: StateVersion): string =>
  toJson({ ...(parseBulkJson(text) as StateFile), lineage, serial }, 2);

const addressOf = (resource: string, key: unknown) =>
  key === undefined ? resource : `${resource}[${JSON.stringify(key).replace(/([$%])\{/g, '$1$1{')}]`;

/** Addresses quote keys as HCL does, which is JSON but for template escapes and `\U`. */
function parseKey(key: string): unknown {
  const json = key.replace(/\\U([0-9a-fA-F]{8})|\\./g, (sequence, code?: string) =>
    code ? String.fromCodePoint(Number.parseInt(code, 16)) : sequence,
  );
  const value: unknown = JSON.parse(json);
  return typeof value === 'string' ? value.replace(/([$%])\1\{/g, '$1{') : value;
}

export const isEncrypted = (content: Buffer): boolean =>
  content.includes('"encrypted_data"') && !content.includes('"resources"');
