// Which fault goes to which lane, and at which phase.
import { randomFrom } from './random.ts';

export interface LaneSpec {
  name: string;
  home: 'embedded' | 'process' | 'pod';
  engine: 'tofu' | 'terraform';
  /** `default` is a file in the data folder, or on a cluster the `kubernetes` backend. */
  backend: 'http' | 'default';
}

const lane = (home: LaneSpec['home'], engine: LaneSpec['engine'], backend: LaneSpec['backend']): LaneSpec => ({
  name: `${home}-${engine}-${backend}`,
  home,
  engine,
  backend,
});

export const lanes = [
  lane('embedded', 'tofu', 'http'),
  lane('embedded', 'terraform', 'http'),
  lane('embedded', 'tofu', 'default'),
  lane('embedded', 'terraform', 'default'),
  lane('process', 'terraform', 'http'),
  lane('process', 'tofu', 'default'),
  lane('pod', 'tofu', 'http'),
  lane('pod', 'terraform', 'default'),
];

/** Each rolls out a graph of objects. */
export const rolloutLanes = [lane('embedded', 'tofu', 'default'), lane('process', 'terraform', 'default')].map(
  (spec) => ({
    ...spec,
    name: `rollouts-${spec.home}`,
  }),
);

export type Phase = 'planning' | 'approved' | 'before-apply' | 'create-sent' | 'create-done' | 'saving' | 'at-rest';

const anywhere = () => true;
const overHttp = ({ backend }: LaneSpec) => backend === 'http';

type Catalogue = Record<string, { weight: number; fits(lane: LaneSpec): boolean }>;

const failures = {
  'kill-controller': { weight: 2, fits: anywhere },
  // A pod's runner is its first process, and cannot die alone.
  'kill-runner': { weight: 2, fits: ({ home }) => home !== 'pod' },
  'kill-runner-and-engine': { weight: 3, fits: anywhere },
  'backend-outage': { weight: 2, fits: overHttp },
  'backend-lost-answer': { weight: 2, fits: overHttp },
  'full-disk': { weight: 2, fits: ({ home }) => home !== 'pod' },
  // It hits every lane of the cluster, though it is counted for one.
  'api-server-restart': { weight: 1, fits: ({ home }) => home !== 'embedded' },
  cancel: { weight: 2, fits: anywhere },
} satisfies Catalogue;

/** What people do between two rounds. */
const mistakes = {
  restore: { weight: 1, fits: anywhere },
  rename: { weight: 1, fits: anywhere },
  // A data folder gives each object a state file of its own.
  'shared-state': { weight: 1, fits: (spec) => overHttp(spec) || spec.home !== 'embedded' },
  'second-command': { weight: 1, fits: ({ home }) => home === 'embedded' },
} satisfies Catalogue;

const catalogue = { ...failures, ...mistakes };

export type Mistake = keyof typeof mistakes;
export type Kind = keyof typeof catalogue;
export const isMistake = (kind: Kind): kind is Mistake => kind in mistakes;
export const kinds = Object.keys(catalogue) as Kind[];

export interface Fault {
  kind: Kind;
  phase: Phase;
  /** How long a killed controller stays down, and an outage or a full disk outlasts the engine that met it. */
  lingerMs: number;
  /** How often it has been tried without landing. */
  misses?: number;
}

function phasesFor(kind: Kind, spec: LaneSpec): Phase[] {
  if (isMistake(kind)) return ['at-rest'];
  const phases: Phase[] = ['planning', 'before-apply', 'create-sent', 'create-done', 'create-done'];
  // Right after an approval there is no engine yet to kill or to interrupt.
  if (!kind.startsWith('kill-runner') && kind !== 'cancel') phases.push('approved');
  // An engine that is saving state has nothing left to cancel.
  if (overHttp(spec) && kind !== 'cancel') phases.push('saving', 'saving');
  return phases;
}

/** Deals the faults to the lanes. The first few are one of each kind, so that a short run has them all. */
export function schedule(seed: number, count: number): Map<LaneSpec, Fault[]> {
  const random = randomFrom(seed, 'schedule');
  const deck = random.shuffle(kinds);
  const weighted = kinds.flatMap((kind) => Array<Kind>(catalogue[kind].weight).fill(kind));
  while (deck.length < count) deck.push(...random.shuffle(weighted));

  const dealt = new Map(lanes.map((spec) => [spec, [] as Fault[]]));
  for (const kind of deck.slice(0, count)) {
    const fitting = [...dealt].filter(([spec]) => catalogue[kind].fits(spec));
    const fewest = Math.min(...fitting.map(([, faults]) => faults.length));
    // Some slack keeps the lanes that take backend faults from taking nothing else.
    const slack = Math.floor(fewest / 3);
    const [spec, faults] = random.pick(fitting.filter(([, faults]) => faults.length <= fewest + slack));
    faults.push({ kind, phase: random.pick(phasesFor(kind, spec)), lingerMs: random.pick([0, 0, 300, 1500]) });
  }
  return dealt;
}
