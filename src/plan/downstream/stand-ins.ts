// Templates, Secrets and Terragrunt cannot carry an unknown value. They are therefore evaluated twice, with two
// different texts in place of each one. Whatever differs between the two results is unknown.

import type { Outputs } from '../../model/job.ts';
import type { PartlyKnown, PlannedOutputs, UnknownMask } from '../../model/planned.ts';
import { canonicalJson, isRecord, parseJson, toJson } from '../../support/json.ts';

/** They differ in length and at both ends, so that a part of one, or its length, differs too. */
export const standIns = ['nigari-unknown-a', 'unknown-to-nigari-bb'] as const;

export type StandIn = (typeof standIns)[number];

export const holdsStandIn = (text: string): boolean => standIns.some((standIn) => text.includes(standIn));

export const inner = (value: unknown, key: string | number): unknown =>
  (Array.isArray(value) || isRecord(value)) && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;

export const hasUnknown = (mask: unknown): boolean =>
  mask === true || (typeof mask === 'object' && mask !== null && Object.values(mask).some(hasUnknown));

/** The value with `filler` at each unknown place. The engine leaves an unknown attribute out of its value. */
export function filled(value: unknown, mask: unknown, filler: unknown): unknown {
  if (mask === true) return filler;
  if (!hasUnknown(mask)) return value;
  if (Array.isArray(mask)) return mask.map((each, index) => filled(inner(value, index) ?? null, each, filler));
  const keys = new Set([value, mask].flatMap((each) => (isRecord(each) ? Object.keys(each) : [])));
  return Object.fromEntries([...keys].map((key) => [key, filled(inner(value, key) ?? null, inner(mask, key), filler)]));
}

export const withStandIn = (planned: PlannedOutputs, standIn: StandIn): Outputs =>
  Object.fromEntries(
    Object.entries(planned).map(([name, { value, type, sensitive, unknown }]) => [
      name,
      {
        value: unknown ? toJson(filled(parseJson(value), unknown, standIn)) : value,
        type: unknown === true ? '"string"' : type,
        sensitive,
      },
    ]),
  );

function maskOf(a: unknown, b: unknown): UnknownMask {
  if (canonicalJson(a) === canonicalJson(b)) return false;
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length)
    return a.map((item, index) => maskOf(item, b[index]));
  if (!isRecord(a) || !isRecord(b) || canonicalJson(Object.keys(a).sort()) !== canonicalJson(Object.keys(b).sort()))
    return true;
  return Object.fromEntries(Object.entries(a).map(([key, item]) => [key, maskOf(item, b[key])]));
}

/** The entries that differ between the two evaluations, each with what is known of it. */
export function unknownAmong(a: Record<string, unknown>, b: Record<string, unknown>): Record<string, PartlyKnown> {
  const found = [...new Set([...Object.keys(a), ...Object.keys(b)])].flatMap((name) => {
    const unknown = maskOf(inner(a, name), inner(b, name));
    return unknown ? [[name, { value: toJson(filled(inner(a, name), unknown, null)), unknown }] as const] : [];
  });
  return Object.fromEntries(found);
}
