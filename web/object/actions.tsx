import { useState } from 'preact/hooks';
import type { Overview } from '../../src/server/api/schemas.ts';
import { Confirm } from '../components/confirm.tsx';
import type { Action } from './use-action.tsx';

const jobWords = { plan: 'plan', apply: 'apply', state: 'work on state' };

// Buttons are not disabled while a request is under way, since that would take the focus from them.
export function Actions({ overview: { can, running, resource }, action }: { overview: Overview; action: Action }) {
  const [cancelling, setCancelling] = useState<string>();
  if (!can.edit) return null;
  const { suspend } = resource.spec;
  return (
    <div class="buttons" aria-busy={action.busy}>
      {running && (
        <button type="button" class="button" onClick={() => setCancelling(running.job)}>
          Cancel {jobWords[running.kind]}
        </button>
      )}
      {!suspend && (
        <button type="button" class="button" onClick={() => action.send('replan')}>
          Replan
        </button>
      )}
      <button type="button" class="button" onClick={() => action.send(suspend ? 'resume' : 'suspend')}>
        {suspend ? 'Resume' : 'Suspend'}
      </button>
      {running && running.job === cancelling && (
        <Confirm
          title={`Cancel the ${jobWords[running.kind]}?`}
          action="Stop it"
          dangerous={running.kind !== 'plan'}
          onConfirm={() => action.send('cancel')}
          onClose={() => setCancelling(undefined)}
        >
          <p>
            {running.kind === 'plan'
              ? 'The engine is interrupted. A plan changes no infrastructure.'
              : 'The engine is interrupted and saves its state. What it has already done stays done.'}
          </p>
        </Confirm>
      )}
    </div>
  );
}
