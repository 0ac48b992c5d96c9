// A plan for people: what changes in each resource, with nothing secret in it. It is stored as a blob, in JSON.
import type { ListedChange } from './records/plan.ts';

/** `text` is JSON, unless it is cut: then it ends in `…`, and `omitted` characters are missing. */
export type ShownValue = { text: string; omitted?: number } | { hidden: 'sensitive' | 'unknown' };

/** A piece of a line, or how many characters are left out in its place. */
export type LinePart = ({ text: string } | { omitted: number }) & { changed?: boolean };

export type LineKind = 'same' | 'removed' | 'added';

/** A line of a diff, or how many lines of that kind are left out in its place. */
export type DiffLine =
  | {
      kind: LineKind;
      parts: LinePart[];
      /** In text: its number in the new value, or in the old one if it is removed. */
      line?: number;
      /** In JSON, on the first line of each change: its path, such as `Statement[3].Effect`. */
      at?: string;
    }
  | { kind: LineKind; omitted: number };

/** What the two values of an attribute do not show by themselves. */
export const attributeNotes = [
  'becomes-sensitive',
  'no-longer-sensitive',
  'same-value',
  'only-masked',
  'also-masked',
  'only-json-layout',
  'only-line-endings',
  'only-whitespace',
] as const;

export type AttributeNote = (typeof attributeNotes)[number];

export interface AttributeChange {
  /** Such as `tags["Name"]` or `ingress[0].port`; empty for an output's whole value. */
  path: string;
  before?: ShownValue;
  after?: ShownValue;
  /** This change is why the resource is replaced. */
  forces?: boolean;
  /** A whole element of a list or a set. A removed one has its old index in the path, and all others their new one. */
  element?: 'added' | 'removed';
  /** For a string that is long, has several lines or holds JSON. It is made from the whole values, once masked. */
  diff?: DiffLine[];
  notes?: AttributeNote[];
}

export interface ShownChange extends ListedChange {
  importId?: ShownValue;
  /** For an import by identity. */
  importIdentity?: ShownValue;
  /** Why it is destroyed, replaced or invoked, where no attribute says. */
  reason?: string;
  warning?: string;
  /** Those that force a replacement come first. */
  attributes: AttributeChange[];
  /** How many more there are. */
  omitted?: number;
}
