import { sha256 } from '../support/hash.ts';
import { canonicalJson } from '../support/json.ts';
import type { Terraform } from './objects.ts';
import type { Guardrails, Window } from './schema/guardrails.ts';
import type { Hook } from './schema/hooks.ts';

export interface GuardrailVerdict {
  /** A rule's name, `hook NAME`, `protect`, `holdDestructive`, `holdDrift` or `mock_outputs`. */
  name: string;
  action: 'deny' | 'hold' | 'warn';
  message: string;
}

/** What the guardrails say of one plan. */
export interface Judgement {
  /** Names the guardrails. Under others, the plan is made again. Absent if all verdicts are of hooks and mocks. */
  key?: string;
  verdicts: GuardrailVerdict[];
  /** How many people have to approve. */
  approvals?: number;
}

/** The guardrails that judge a plan's content. */
export type PlanGuardrails = Pick<
  Guardrails,
  'holdDestructive' | 'holdDrift' | 'ignoreDrift' | 'protect' | 'rules' | 'approvals'
> & {
  key: string;
  /** Those in `protect` that only the operator has given. */
  imposedPatterns?: string[];
};

/** Raised when `protect` or `holdDestructive` come to catch more, so that a plan that waits is judged again. */
const matchingVersion = 2;

type Guarded = Pick<Terraform, 'spec' | 'imposed'>;

/** The operator's and the object's own. All of them hold, so an object can only add. */
const layersOf = ({ spec, imposed = [] }: Guarded): Guardrails[] => [...imposed, spec.guardrails ?? {}];

export function planGuardrailsOf(object: Guarded): PlanGuardrails | undefined {
  const layers = layersOf(object);
  const all = {
    holdDestructive: layers.some(({ holdDestructive }) => holdDestructive),
    protect: layers.flatMap(({ protect = [] }) => protect),
    rules: layers.flatMap(({ rules = [] }) => rules),
    approvals: Math.max(...layers.map(({ approvals = 0 }) => approvals)),
    // Left out unless it is set, so that the key of other guardrails stays what it was.
    ...(layers.some(({ holdDrift }) => holdDrift) && { holdDrift: true, ignoreDrift: ignoredDriftOf(object) }),
  };
  const any = all.holdDestructive || all.holdDrift || all.protect.length || all.rules.length || all.approvals;
  if (!any) return undefined;
  const judgedBy = all.holdDestructive || all.protect.length ? { ...all, matchingVersion } : all;
  const imposedPatterns = all.protect.filter((pattern) => !object.spec.guardrails?.protect?.includes(pattern));
  return { ...all, imposedPatterns, key: sha256(canonicalJson(judgedBy)).slice(0, 16) };
}

/** An apply may start while one window of each list is open. */
export const windowsOf = (object: Guarded): Window[][] =>
  layersOf(object).flatMap(({ windows }) => (windows?.length ? [windows] : []));

/**
 * An object must not weaken the operator's guardrails. So where the operator has a list, even an empty one, the
 * object's own list is not used.
 */
export function ignoredDriftOf({ spec, imposed = [] }: Guarded): string[] {
  const lists = imposed.flatMap(({ ignoreDrift }) => (ignoreDrift ? [ignoreDrift] : []));
  return lists.length ? lists.flat() : (spec.guardrails?.ignoreDrift ?? []);
}

export function imposedHooksOf({ imposed = [] }: Pick<Terraform, 'imposed'>): Hook[] | undefined {
  const all = imposed.flatMap(({ hooks = [] }) => hooks);
  return all.length ? all : undefined;
}
