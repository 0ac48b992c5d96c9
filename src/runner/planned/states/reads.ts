// What a plan's JSON says of the instances of `terraform_remote_state` data sources.

import { remoteState, stateAddress } from '../../../module/rewrite/remote-states.ts';
import { isMarked, isRecord } from '../../../support/json.ts';

/** The arguments that say which state is read. */
export const placeArguments = ['backend', 'config', 'workspace'] as const;

export type Place = Partial<Record<(typeof placeArguments)[number], unknown>>;

export interface StateRead {
  /** Without instance keys. */
  address: string;
  place: Place;
  /** A mask for `place`, if parts of it are unknown. */
  unknown?: Place;
  isSensitive: boolean;
  /** The engine's hash of `place`, by which generated code knows the instance. Only a probe gives it. */
  key?: string;
}

const fieldsOf = (value: unknown) => (isRecord(value) ? value : {});
const itemsOf = (value: unknown) => (Array.isArray(value) ? value.map(fieldsOf) : []);
const placeIn = (value: unknown): Place =>
  Object.fromEntries(placeArguments.map((name) => [name, fieldsOf(value)[name] ?? null]));
const isRemoteState = ({ mode, type }: Record<string, unknown>) => mode === 'data' && type === remoteState;

function addressOf(module: unknown, name: unknown): string {
  const path = String(module ?? '').replace(/\[(\d+|"(?:[^"\\]|\\.)*")\]/g, '');
  return `${path && `${path}.`}${stateAddress(String(name))}`;
}

/** Those that are put off until the apply. */
export const pendingReads = (shown: unknown): StateRead[] =>
  itemsOf(fieldsOf(shown).resource_changes)
    .filter((resource) => isRemoteState(resource) && isRecord(fieldsOf(resource.change).after))
    .map(({ module_address: module, name, change }) => {
      const { after, after_unknown: unknown, after_sensitive: sensitive } = fieldsOf(change);
      const key = fieldsOf(fieldsOf(after).defaults).nigari_key;
      return {
        address: addressOf(module, name),
        place: placeIn(after),
        unknown: isMarked(placeIn(unknown)) ? placeIn(unknown) : undefined,
        isSensitive: isMarked(placeIn(sensitive)),
        key: typeof key === 'string' ? key : undefined,
      };
    });

/** Those that the plan has done. */
export function finishedReads(shown: unknown): StateRead[] {
  const readsIn = (module: Record<string, unknown>): StateRead[] => [
    ...itemsOf(module.resources)
      .filter(isRemoteState)
      .map(({ name, values }) => ({
        address: addressOf(module.address, name),
        place: placeIn(values),
        isSensitive: false,
      })),
    ...itemsOf(module.child_modules).flatMap(readsIn),
  ];
  return readsIn(fieldsOf(fieldsOf(fieldsOf(fieldsOf(shown).prior_state).values).root_module));
}
