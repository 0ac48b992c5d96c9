// Templates, Secrets and Terragrunt cannot carry an unknown value. They are therefore evaluated twice, with two
// different texts in place of each one. Whatever differs between the two results is unknown.

import type { PartlyKnown, PlannedOutputs, UnknownMask } from '../../model/inputs/planned.ts';
import type { Outputs } from '../../model/job.ts';
import { canonicalJson, entryAt, isMarked, isRecord, parseJson, toJson } from '../../support/json.ts';

/** They differ in length and at both ends, so that a part of one, or its length, differs too. */
export const standIns = ['nigari-unknown-a', 'unknown-to-nigari-bb'] as const;

export type StandIn = (typeof standIns)[number];

export const holdsStandIn = (text: string): boolean => standIns.some((standIn) => text.includes(standIn));

/** The value with `filler` at each unknown place. The engine leaves an unknown attribute out of its value. */
export function filled(value: unknown, mask: unknown, filler: unknown): unknown {
  if (mask === true) return filler;
  if (!isMarked(mask)) return value;
  if (Array.isArray(mask)) return mask.map((each, index) => filled(entryAt(value, index) ?? null, each, filler));
  const keys = new Set([value, mask].flatMap((each) => (isRecord(each) ? Object.keys(each) : [])));
  return Object.fromEntries(
    [...keys].map((key) => [key, filled(entryAt(value, key) ?? null, entryAt(mask, key), filler)]),
  );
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
    const unknown = maskOf(entryAt(a, name), entryAt(b, name));
    return unknown ? [[name, { value: toJson(filled(entryAt(a, name), unknown, null)), unknown }] as const] : [];
  });
  return Object.fromEntries(found);
}
