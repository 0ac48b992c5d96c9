import type { MessageReply, Overview, RequestReply } from '../../src/server/api/schemas.ts';
import { Ask } from '../components/ask.tsx';
import type { Action } from '../components/use-action.tsx';
import { firstClick } from '../lib/clicks.ts';

const jobWords = { plan: 'plan', apply: 'apply', state: 'work on state' };

interface Props {
  overview: Overview;
  action: Action<Overview>;
  /** It gets the token of a replan that this page has asked for. */
  onReplan(token: string): void;
}

function Cancel({ running, action }: { running: NonNullable<Overview['running']>; action: Props['action'] }) {
  const cancel = () =>
    action.send<MessageReply>({
      verb: 'cancel',
      words: 'cancel',
      report: ({ message }) => ({ tone: 'info', message, holds: (now) => now.running?.job === running.job }),
    });
  return (
    <Ask
      label={`Cancel ${jobWords[running.kind]}`}
      title={`Cancel the ${jobWords[running.kind]}?`}
      action="Stop it"
      dangerous={running.kind !== 'plan'}
      onConfirm={cancel}
    >
      <p>
        {running.kind === 'plan'
          ? 'The engine is interrupted. A plan changes no infrastructure.'
          : 'The engine is interrupted and saves its state. What it has already done stays done.'}
      </p>
    </Ask>
  );
}

const Clear = ({ overview, action }: Omit<Props, 'onReplan'>) => (
  <Ask
    label="Clear…"
    title={`Clear ${overview.resource.metadata.name}?`}
    action="Delete its records"
    dangerous
    onConfirm={() =>
      action.send<MessageReply>({
        verb: 'clear',
        words: 'clear it',
        report: ({ message }) => ({
          tone: 'good',
          message,
          holds: ({ explanation }) => explanation.reason === 'ManifestMissing',
        }),
      })
    }
  >
    <p>Its resources and state are left as they are.</p>
    <p>Its history, plans and logs are deleted, but for the applies that an archive holds.</p>
  </Ask>
);

// Buttons are not disabled while a request is under way, since that would take the focus from them.
export function Actions({ overview, action, onReplan }: Props) {
  const { can, running, resource, explanation } = overview;
  if (!can.edit) return null;
  const suspended = Boolean(resource.spec.suspend);
  const replan = () =>
    action.send<RequestReply>({ verb: 'replan', words: 'replan', report: ({ token }) => void onReplan(token) });
  function toggle() {
    const verb = suspended ? 'resume' : 'suspend';
    const holds = (now: Overview) => Boolean(now.resource.spec.suspend) !== suspended;
    void action.send<MessageReply>({ verb, words: verb, report: ({ message }) => ({ tone: 'good', message, holds }) });
  }
  return (
    <div class="buttons" aria-busy={action.busy}>
      {explanation.reason === 'ManifestMissing' && <Clear overview={overview} action={action} />}
      {running && <Cancel key={running.job} running={running} action={action} />}
      {!suspended && (
        <button type="button" class="button" onClick={firstClick(replan)}>
          Replan
        </button>
      )}
      <button type="button" class="button" onClick={firstClick(toggle)}>
        {suspended ? 'Resume' : 'Suspend'}
      </button>
    </div>
  );
}
