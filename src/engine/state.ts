import { unzipSync } from 'fflate';
import type { Outputs } from '../model/job.ts';
import { parseJson, toJson } from '../model/json.ts';
import type { StateVersion } from '../model/records.ts';
import type { InventoryEntry } from '../model/status.ts';

interface StateFile {
  lineage?: string;
  serial?: number;
  outputs?: Record<string, { value: unknown; type: unknown; sensitive?: boolean }>;
  resources?: {
    module?: string;
    mode: string;
    type: string;
    name: string;
    instances?: { index_key?: unknown; attributes?: { id?: unknown; arn?: unknown } }[];
  }[];
}

export interface State extends StateVersion {
  outputs: Outputs;
  inventory(): InventoryEntry[];
  /** Whether state holds the managed resource at this address. */
  holds(address: string): boolean;
}

/** Reads a state file. An empty text is what the engine gives when there is no state. */
export function readState(text: string): State {
  const state = (text.trim() ? parseJson(text) : {}) as StateFile;
  const outputs = Object.entries(state.outputs ?? {}).map(([name, { value, type, sensitive }]) => [
    name,
    { value: toJson(value), type: toJson(type), sensitive: Boolean(sensitive) },
  ]);
  const addresses = new Set(
    (state.resources ?? [])
      .filter(({ mode }) => mode === 'managed')
      .flatMap(({ module, type, name, instances = [] }) =>
        instances.map(({ index_key: key }) => instanceId(`${module ? `${module}.` : ''}${type}.${name}`, key)),
      ),
  );
  return {
    lineage: state.lineage ?? '',
    serial: state.serial ?? 0,
    outputs: Object.fromEntries(outputs),
    inventory: () =>
      (state.resources ?? [])
        .filter(({ mode }) => mode === 'managed')
        .flatMap(({ name, type, instances = [] }) =>
          instances.map(({ attributes }) => ({
            n: name,
            t: type,
            id: String(attributes?.arn ?? attributes?.id ?? ''),
          })),
        ),
    holds(address) {
      const [, resource = address, key] = /^(.*?\.[^.[\]"]+)\[(\d+|"(?:[^"\\]|\\.)*")\]$/s.exec(address) ?? [];
      return addresses.has(instanceId(resource, key === undefined ? undefined : parseKey(key)));
    },
  };
}

const instanceId = (resource: string, key: unknown) => JSON.stringify([resource, key]);

/** Addresses quote keys as HCL does, which is JSON but for template escapes and `\U`. */
function parseKey(key: string): unknown {
  const json = key.replace(/\\U([0-9a-fA-F]{8})|\\./g, (sequence, code?: string) =>
    code ? String.fromCodePoint(Number.parseInt(code, 16)) : sequence,
  );
  const value: unknown = JSON.parse(json);
  return typeof value === 'string' ? value.replace(/([$%])\1\{/g, '$1{') : value;
}

/** The state that a plan was made against, unless the plan file is encrypted. It saves asking the backend again. */
export function stateInPlan(planFile: Buffer): State | undefined {
  if (planFile.toString('latin1', 0, 2) !== 'PK') return undefined;
  const { tfstate } = unzipSync(planFile, { filter: ({ name }) => name === 'tfstate' });
  return tfstate && readState(Buffer.from(tfstate).toString());
}
