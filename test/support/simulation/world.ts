// One object, with its infrastructure and its records, and the facts that a controller would observe about it.
import { planGuardrailsOf, windowsOf } from '../../../src/model/guardrails.ts';
import type { JobResult } from '../../../src/model/job.ts';
import type { Terraform } from '../../../src/model/objects.ts';
import { emptyLedger, type Ledger, pendingRun } from '../../../src/model/records/ledger.ts';
import type { Stamp } from '../../../src/model/records/plan.ts';
import type { GivenApproval, PlannedRun } from '../../../src/model/records/run.ts';
import { continuous, type Facts } from '../../../src/plan/facts.ts';
import { fingerprint } from '../../../src/plan/fingerprint.ts';
import { nextOpening } from '../../../src/plan/guardrails/windows.ts';
import type { JobAction } from '../../../src/plan/ledger/claim.ts';

/** The infrastructure before the first apply, and after a destroy. */
export const nothing = 'nothing';

export const partOf = (wanted: string) => `${wanted} in part`;

export interface PlanFile {
  /** The infrastructure that its apply leads to. */
  to: string;
  serial: number;
  drift: boolean;
  destructive: boolean;
  /** Its apply gets only a part of the way to `to`. */
  partial: boolean;
}

export interface SimulatedJob {
  action: JobAction;
  /** The facts, and what the module asked for, when it was claimed. */
  facts: Facts;
  wanted: string;
  cancelled?: boolean;
  result?: JobResult;
}

export interface World {
  now: number;

  // What the user controls. The module asks for one thing, named after its code and its variable.
  code: string;
  variable: string;
  commit: number;
  object: Terraform;
  approval?: GivenApproval;
  /** The head commit of each open pull request. */
  pulls: Map<number, number>;

  // The infrastructure, and the serial of its state.
  real: string;
  serial: number;

  // What nigari stores.
  ledger: Ledger;
  planFiles: Map<string, PlanFile>;
  job?: SimulatedJob;
  released?: boolean;

  // What the test remembers apart from the ledger, in order to judge it.
  /** What the infrastructure was last found or made to be. */
  inForce?: string;
  /** State has been restored, and nothing has been planned since. */
  restored?: boolean;
  planIds: string[];
  appliedIds: Set<string>;
  spentApprovals: Set<string>;
  /** Maps each plan's ID to its content, and back. */
  meanings: Map<string, string>;
  /** The ID of each revision's first plan. */
  firstPlans: Map<string, string>;
  /** Who has approved each run, by its number. */
  approvers: Map<number, Set<string>>;
  /** The tokens of the state commands that have been given to a runner, and of those that have been answered. */
  carriedOut: Set<string>;
  answered: Set<string>;
  /** The cases that have come up, so that a test can tell that its rules were put to work. */
  cases: Set<string>;
}

export const newWorld = (): World => ({
  now: 0,
  code: 'x',
  variable: 'A',
  commit: 1,
  object: { namespace: 'default', name: 'app', uid: 'u', generation: 1, spec: { interval: '10m' }, requests: {} },
  pulls: new Map(),
  real: nothing,
  serial: 0,
  ledger: emptyLedger,
  planFiles: new Map(),
  planIds: [],
  appliedIds: new Set(),
  spentApprovals: new Set(),
  meanings: new Map(),
  firstPlans: new Map(),
  approvers: new Map(),
  carriedOut: new Set(),
  answered: new Set(),
  cases: new Set(),
});

export const wantedIn = ({ object, code, variable }: World): string => (object.deletion ? nothing : code + variable);

export const revisionOf = ({ commit }: World): string =>
  `main@sha1:${commit.toString(16).padStart(10, '0').padEnd(40, 'f')}`;

export const planFileOf = ({ planFiles }: World, run: Partial<PlannedRun> | undefined) =>
  planFiles.get(run?.plan?.file.hash ?? '');

/** There are few different inputs, and hashing them at every step would take most of the test's time. */
const fingerprints = new Map<string, Pick<Stamp, 'fingerprint' | 'parts'>>();

function stampOf(world: World, files: string, destroy: boolean): Stamp {
  // A destroy is planned from the inputs last in force, which no later edit changes.
  const [code, v] = destroy ? [] : [files, world.variable];
  const key = `${code} ${v}`;
  const hashes =
    fingerprints.get(key) ??
    fingerprint('key', {
      dir: '',
      engine: { name: 'tofu', version: '1', path: 'tofu' },
      env: {},
      backend: { kind: 'local' },
      workspace: 'default',
      destroy,
      files: code ?? '',
      variables: { v },
    });
  fingerprints.set(key, hashes);
  return { ...hashes, revision: revisionOf(world), tree: '', destroy, absent: [] };
}

/** As above: the search for a window's opening is slow, and the clock moves in few steps. */
const openings = new Map<string, number>();

function openingFor({ object, now }: World): number {
  const windows = windowsOf(object);
  const key = JSON.stringify([windows, now]);
  const opens = openings.get(key) ?? nextOpening(windows, now);
  openings.set(key, opens);
  return opens;
}

export function observe(world: World): Facts {
  const { object, ledger, approval, job, now } = world;
  const run = pendingRun(ledger);
  const opens = run ? openingFor(world) : now;
  return {
    object,
    ledger,
    approval,
    job: job && (job.result ? { state: 'ended', result: job.result } : { state: 'running', cancelled: job.cancelled }),
    inputs: { state: 'ready', stamp: stampOf(world, world.code, Boolean(object.deletion)) },
    dependencies: { busy: false },
    outputs: { state: 'unwanted' },
    planStored: Boolean(planFileOf(world, run)) && run?.plan.guardrails?.key === planGuardrailsOf(object)?.key,
    closed: opens > now ? { until: opens } : undefined,
    previews: [...world.pulls].map(([pull, commit]) => ({
      request: { pull, commit: String(commit), key: `${pull} ${commit} ${world.variable}` },
      stamp: stampOf(world, 'pull request', false),
    })),
    demand: continuous,
  };
}
