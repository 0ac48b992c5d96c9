import { createHash } from 'node:crypto';
import type { ChangeAction, Replacement } from '../../model/records/plan.ts';
import type { FailedCheck } from '../../model/status.ts';
import { canonicalJson, isRecord } from '../../support/json.ts';
import type { Bytes } from '../../support/large/bytes.ts';
import { hashCanonicalJson, parseLargeJson } from '../../support/large/json.ts';
import type { Change } from './attributes.ts';
import { failedInPlan, type PlannedCheck } from './checks.ts';
import { type ProviderConfig, readsExpiring, type StateResource } from './expiring.ts';

interface ResourceChange {
  address: string;
  previous_address?: string;
  deposed?: string;
  action_reason?: string;
  mode: string;
  change: Change;
}

export interface Invocation {
  address: string;
  config_values?: unknown;
  config_sensitive?: unknown;
  config_unknown?: unknown;
  lifecycle_action_trigger?: { triggering_resource_address?: string; action_trigger_event?: string };
}

interface StateModule {
  resources?: StateResource[];
  child_modules?: StateModule[];
}

interface PlanJson {
  resource_changes?: ResourceChange[];
  resource_drift?: ResourceChange[];
  checks?: PlannedCheck[];
  configuration?: {
    provider_config?: Record<string, ProviderConfig>;
    root_module?: { outputs?: Record<string, { sensitive?: boolean }> };
  };
  output_changes?: Record<string, Change>;
  planned_values?: { outputs?: Record<string, { type?: unknown; sensitive?: boolean }> };
  action_invocations?: Invocation[];
  prior_state?: { values?: { root_module?: StateModule } };
}

export interface PlannedChange {
  action: ChangeAction;
  address: string;
  movedFrom?: string;
  deposed?: string;
  reason?: string;
  /** Whether the code has an output as sensitive. The engines mark both sides of its change if either is. */
  declaredSensitive?: boolean;
  /** What sets off an invocation. */
  trigger?: Invocation['lifecycle_action_trigger'];
  change: Change;
}

export interface PlanContent {
  changes: PlannedChange[];
  /** Equal for plans with the same effect, whenever they were made. */
  digest: string;
  /** The same without what `check` blocks have read, which is often new each time and changes nothing. */
  effect: string;
  /** The engine counts it as a change that the data source of a `check` block is read again in the apply. */
  onlyChecks: boolean;
  /** Equal for plans with the same addresses, actions and prior values. */
  outline(): string;
  /** What has changed outside the engine since the last apply, by address. */
  drift: Map<string, Change>;
  failedChecks: FailedCheck[];
  /** Whether it has read something that may expire. */
  readsExpiring: boolean;
  /** The resources that state must hold after the apply. */
  expected: string[];
  /** All outputs, also those that stay as they are. One that has a type is wholly known. */
  outputs: { name: string; change: Change; type?: unknown; sensitive?: boolean }[];
  /** The provider's actions that the apply invokes. */
  invocations: Invocation[];
  /** Where data sources wrote files during the plan. */
  writtenPaths: string[];
}

/** These repeat the values of the changes, or of the code. */
const unread = /^(variables|planned_values.root_module|configuration.root_module.(resources|module_calls))$/;

/** Reads the output of `show -json`. */
export function readPlanJson(json: Bytes): PlanContent {
  const plan = parseLargeJson(json, { skips: (path) => unread.test(path.join('.')) }) as PlanJson;
  const effects: unknown[] = [plan.action_invocations];
  const checkReads: unknown[] = [];
  const outline: unknown[] = [plan.action_invocations];
  const changes: PlannedChange[] = [];
  const expected: string[] = [];

  for (const resource of plan.resource_changes ?? []) {
    const { address, previous_address, deposed, change } = resource;
    const action = actionOf(resource);
    if (!action) continue;
    changes.push({ action, address, change, movedFrom: previous_address, deposed, reason: resource.action_reason });
    (resource.action_reason === 'read_because_check_nested' ? checkReads : effects).push([
      address,
      previous_address,
      deposed,
      change,
    ]);
    outline.push([address, previous_address, deposed, change.actions, change.before, change.importing]);
    if (resource.mode === 'managed' && action !== 'delete' && action !== 'forget') expected.push(address);
  }
  for (const [name, change] of Object.entries(plan.output_changes ?? {})) {
    if (change.actions[0] === 'no-op') continue;
    const declared = plan.configuration?.root_module?.outputs?.[name];
    changes.push({
      action: 'output',
      address: `output.${name}`,
      change,
      declaredSensitive: declared && Boolean(declared.sensitive),
    });
    effects.push([name, change]);
    outline.push([name, change.actions, change.before]);
  }

  const prior = resourcesIn(plan.prior_state?.values?.root_module);
  const effect = digestOf(effects);
  return {
    changes,
    digest: checkReads.length ? digestOf([...effects, ...checkReads]) : effect,
    effect,
    onlyChecks: checkReads.length > 0 && checkReads.length === changes.length && !plan.action_invocations?.length,
    outline: () => digestOf(outline),
    drift: new Map((plan.resource_drift ?? []).map(({ address, change }) => [address, change])),
    failedChecks: failedInPlan(plan.checks),
    readsExpiring: readsExpiring(prior, Object.values(plan.configuration?.provider_config ?? {})),
    expected,
    outputs: Object.entries(plan.output_changes ?? {}).map(([name, change]) => {
      const { type, sensitive } = plan.planned_values?.outputs?.[name] ?? {};
      return { name, change, type, sensitive };
    }),
    invocations: plan.action_invocations ?? [],
    writtenPaths: prior.flatMap(({ mode, values }) =>
      mode === 'data' && typeof values?.output_path === 'string' ? [values.output_path] : [],
    ),
  };
}

/** The hash of the entries as sorted lines of JSON. Each begins with an address or a name, which decides their order. */
function digestOf(entries: unknown[]): string {
  const emptied = (item: unknown) => (Array.isArray(item) ? [] : isRecord(item) ? {} : item);
  const keyed = entries.map((entry) => ({
    entry,
    key: canonicalJson(Array.isArray(entry) ? entry.map(emptied) : entry),
  }));
  const hash = createHash('sha256');
  const order = (a: string, b: string) => (a < b ? -1 : Number(a > b));
  keyed.sort((a, b) => order(a.key, b.key) || order(canonicalJson(a.entry), canonicalJson(b.entry)));
  for (const { entry } of keyed) {
    hashCanonicalJson(hash, entry);
    hash.update('\n');
  }
  return hash.digest('hex');
}

function actionOf({ change, previous_address }: ResourceChange): ChangeAction | undefined {
  if (change.actions.length > 1) return 'replace';
  const [action] = change.actions;
  if (action === 'create' || action === 'delete' || action === 'read' || action === 'forget') return action;
  if (action !== 'no-op') return 'update';
  if (change.importing) return 'import';
  return previous_address ? 'move' : undefined;
}

const replacements: Record<string, Replacement> = {
  'delete,create': 'destroy-then-create',
  'create,delete': 'create-then-destroy',
  'forget,create': 'forget-then-create',
  'create,forget': 'create-then-forget',
};

export const replacementOf = ({ actions }: Change): Replacement | undefined => replacements[actions.join()];

/** An invocation in the form of a change, whose new value is the action's configuration. */
export const invocationAsChange = (invocation: Invocation): PlannedChange => ({
  action: 'invoke',
  address: invocation.address,
  trigger: invocation.lifecycle_action_trigger,
  change: {
    actions: ['invoke'],
    after: invocation.config_values,
    after_sensitive: invocation.config_sensitive,
    after_unknown: invocation.config_unknown,
  },
});

const resourcesIn = (module: StateModule | undefined): StateResource[] => [
  ...(module?.resources ?? []),
  ...(module?.child_modules ?? []).flatMap(resourcesIn),
];

/** With the JSON that it was read from. */
export type ShownPlan = PlanContent & { json: Bytes };
