import { createHash } from 'node:crypto';
import type { ChangeAction } from '../../model/records/plan.ts';
import { canonicalJson, parseBulkJson } from '../../support/json.ts';
import type { Change } from './attributes.ts';

interface ResourceChange {
  address: string;
  previous_address?: string;
  deposed?: string;
  action_reason?: string;
  mode: string;
  change: Change;
}

interface StateModule {
  resources?: { mode: string; type: string; values?: Record<string, unknown> }[];
  child_modules?: StateModule[];
}

interface PlanJson {
  resource_changes?: ResourceChange[];
  output_changes?: Record<string, Change>;
  action_invocations?: unknown;
  prior_state?: { values?: { root_module?: StateModule } };
}

export interface PlannedChange {
  action: ChangeAction;
  address: string;
  movedFrom?: string;
  reason?: string;
  change: Change;
}

export interface PlanContent {
  changes: PlannedChange[];
  /** Equal for plans with the same effect, whenever they were made. */
  digest: string;
  /** The resources that state must hold after the apply. */
  expected: string[];
  /** Where data sources wrote files during the plan. */
  writtenPaths: string[];
}

/** Reads the output of `show -json`. */
export function readPlanJson(text: string): PlanContent {
  const plan = parseBulkJson(text) as PlanJson;
  const effects: string[] = [canonicalJson(plan.action_invocations)];
  const changes: PlannedChange[] = [];
  const expected: string[] = [];

  for (const resource of plan.resource_changes ?? []) {
    const { address, previous_address, deposed, change } = resource;
    const action = actionOf(resource);
    if (!action) continue;
    changes.push({ action, address, change, movedFrom: previous_address, reason: resource.action_reason });
    effects.push(canonicalJson([address, previous_address, deposed, change]));
    if (resource.mode === 'managed' && action !== 'delete' && action !== 'forget') expected.push(address);
  }
  for (const [name, change] of Object.entries(plan.output_changes ?? {})) {
    if (change.actions[0] === 'no-op') continue;
    changes.push({ action: 'output', address: `output.${name}`, change });
    effects.push(canonicalJson([name, change]));
  }

  const hash = createHash('sha256');
  for (const effect of effects.sort()) hash.update(`${effect}\n`);
  return {
    changes,
    digest: hash.digest('hex'),
    expected,
    writtenPaths: writtenBy(plan.prior_state?.values?.root_module),
  };
}

function actionOf({ change, previous_address }: ResourceChange): ChangeAction | undefined {
  if (change.actions.length > 1) return 'replace';
  const [action] = change.actions;
  if (action === 'create' || action === 'delete' || action === 'read' || action === 'forget') return action;
  if (action !== 'no-op') return 'update';
  if (change.importing) return 'import';
  return previous_address ? 'move' : undefined;
}

function writtenBy(module: StateModule | undefined): string[] {
  const own = (module?.resources ?? []).flatMap(({ mode, values }) =>
    mode === 'data' && typeof values?.output_path === 'string' ? [values.output_path] : [],
  );
  return [...own, ...(module?.child_modules ?? []).flatMap(writtenBy)];
}

/** With the JSON that it was read from. */
export type ShownPlan = PlanContent & { json: string };
