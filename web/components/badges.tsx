import type { ChangeAction } from '../../src/model/records/plan.ts';
import { actionOrder, actionWords } from '../../src/plan/describe.ts';
import type { FleetItem, Plan } from '../../src/server/api/schemas.ts';
import type { Connection } from '../lib/connection.ts';
import { number } from '../lib/format.ts';
import { type Look, lookOf } from '../lib/standing.ts';

export const Badge = ({ look: { word, tone } }: { look: Look }) => <span class={`badge is-${tone}`}>{word}</span>;

export function StandingBadge({ item }: { item: FleetItem }) {
  const { word, tone } = lookOf(item);
  return <span class={`badge dot is-${tone}`}>{word}</span>;
}

const stateWords: Record<Plan['state'], string> = {
  pending: 'Waiting',
  applying: 'Applying',
  applied: 'Applied',
  failed: 'Failed',
  superseded: 'Superseded',
  preview: 'Preview',
  none: 'No plan',
};

interface StateProps {
  state: Plan['state'];
  guardrails?: Plan['guardrails'];
  cancelled?: boolean;
  /** For the plan that waits now: what else status says of it. */
  waiting?: { isBlocked?: boolean; isApproved?: boolean };
}

function stateLook({ state, guardrails = [], cancelled, waiting }: StateProps): Look {
  if (state === 'failed' && cancelled) return { word: 'Cancelled', tone: 'cancelled' };
  if (state !== 'pending') return { word: stateWords[state], tone: state };
  if (guardrails.some(({ action }) => action === 'deny')) return { word: 'Denied', tone: 'deny' };
  if (waiting?.isBlocked) return { word: 'Blocked', tone: 'failed' };
  return waiting?.isApproved ? { word: 'Approved', tone: 'working' } : { word: stateWords.pending, tone: state };
}

export const StateBadge = (props: StateProps) => <Badge look={stateLook(props)} />;

const actionLabels: Record<ChangeAction, [sign: string, word: string]> = {
  delete: ['−', 'Destroy'],
  replace: ['±', 'Replace'],
  forget: ['∅', 'Forget'],
  invoke: ['!', 'Invoke'],
  update: ['~', 'Change'],
  create: ['+', 'Add'],
  import: ['←', 'Import'],
  move: ['→', 'Move'],
  read: ['≤', 'Read'],
  output: ['=', 'Output'],
};

export const actionLabel = (action: ChangeAction, deposed?: string): string =>
  `${actionLabels[action][1]}${deposed ? ' deposed' : ''}`;

export function ActionBadge({ action, deposed }: { action: ChangeAction; deposed?: string }) {
  return (
    <span class={`badge action is-${action}`}>
      <span aria-hidden="true">{actionLabels[action][0]}</span> {actionLabel(action, deposed)}
    </span>
  );
}

export function Counts({ counts }: { counts: Plan['counts'] }) {
  const actions = actionOrder.filter((action) => counts[action]);
  return (
    <span class="counts">
      {actions.map((action) => (
        <span key={action} class={`is-${action}`}>
          {number(counts[action] ?? 0)} {actionWords[action]}{' '}
        </span>
      ))}
      {!actions.length && <span class="muted">No resource changes</span>}
    </span>
  );
}

const connectionWords: Record<Connection, string> = { connecting: 'Connecting', live: 'Live', down: 'Offline' };

export const ConnectionSign = ({ state }: { state: Connection }) => (
  <span class={`connection dot is-${state}`}>{connectionWords[state]}</span>
);
