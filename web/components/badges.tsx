import type { ChangeAction } from '../../src/model/records/plan.ts';
import { actionOrder, actionWords } from '../../src/plan/describe.ts';
import type { Standing } from '../../src/plan/status/classify.ts';
import type { Plan } from '../../src/server/api/schemas.ts';
import { number } from '../lib/format.ts';
import { standingWords } from '../lib/standing.ts';
import type { Connection } from '../lib/stream.ts';

export const StandingBadge = ({ standing }: { standing: Standing }) => (
  <span class={`badge dot is-${standing}`}>{standingWords[standing]}</span>
);

const stateWords: Record<Plan['state'], string> = {
  pending: 'Waiting',
  applying: 'Applying',
  applied: 'Applied',
  failed: 'Failed',
  superseded: 'Superseded',
  preview: 'Preview',
  none: 'No plan',
};

export const StateBadge = ({ state }: { state: Plan['state'] }) => (
  <span class={`badge is-${state}`}>{stateWords[state]}</span>
);

const actionLabels: Record<ChangeAction, [sign: string, word: string]> = {
  delete: ['−', 'Destroy'],
  replace: ['±', 'Replace'],
  forget: ['∅', 'Forget'],
  update: ['~', 'Change'],
  create: ['+', 'Add'],
  import: ['←', 'Import'],
  move: ['→', 'Move'],
  read: ['≤', 'Read'],
  output: ['=', 'Output'],
};

export function ActionBadge({ action }: { action: ChangeAction }) {
  const [sign, word] = actionLabels[action];
  return (
    <span class={`badge action is-${action}`}>
      <span aria-hidden="true">{sign}</span> {word}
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
