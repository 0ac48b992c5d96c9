// A plan for people: what changes in each resource, with nothing secret in it. It is stored as a blob, in JSON.
import type { ChangeAction } from './records/plan.ts';

/** `text` is JSON. */
export type ShownValue = { text: string } | { hidden: 'sensitive' | 'unknown' };

export interface AttributeChange {
  /** Such as `tags["Name"]` or `ingress[0].port`; empty for an output's whole value. */
  path: string;
  before?: ShownValue;
  after?: ShownValue;
  /** This change is why the resource is replaced. */
  forces?: boolean;
}

export interface ShownChange {
  address: string;
  action: ChangeAction;
  movedFrom?: string;
  /** Why it is destroyed or replaced, where no attribute says. */
  reason?: string;
  /** Those that force a replacement come first. */
  attributes: AttributeChange[];
  /** How many more there are. */
  omitted?: number;
}
