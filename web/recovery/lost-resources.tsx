import type { Recovery } from '../../src/server/api/schemas.ts';
import { Ask } from '../components/ask.tsx';
import { Card } from '../components/card.tsx';
import { number } from '../lib/format.ts';
import type { Subject } from '../object/subject.ts';
import type { Send } from './send.ts';

const Choices = ({ address, send }: { address: string; send: Send }) => (
  <div class="buttons">
    <Ask
      label="Import…"
      about={address}
      title="Import this resource?"
      action="Import it"
      dangerous={false}
      onConfirm={(fields) => send('import', 'import it', { address, id: String(fields.get('id')).trim() })}
    >
      <p>
        The next plan imports <code>{address}</code>, and is approved like any other.
      </p>
      <label class="field">
        Its ID, as the provider's documentation of import gives it
        <input name="id" required pattern=".*\S.*" maxLength={4000} spellcheck={false} autocomplete="off" />
      </label>
    </Ask>
    <Ask
      label="Forget…"
      about={address}
      title="Forget this resource?"
      action="Forget it"
      dangerous
      onConfirm={() => send('forget', 'forget it', { address })}
    >
      <p>
        Do this only if you have checked that <code>{address}</code> does not exist. The next plan creates it, and if it
        does exist, there will be two.
      </p>
    </Ask>
  </div>
);

interface Props {
  subject: Subject;
  recovery: Recovery;
  send?: Send;
}

export const LostResources = ({ subject: { path, overview }, recovery: { lost, omittedLost }, send }: Props) => (
  <Card title="Lost resources">
    <p>These may exist although state does not hold them. Import or forget each, and applies go on.</p>
    <ul class="entries">
      {lost.map(({ address, importing }) => (
        <li key={address}>
          <span class="line">
            <code>{address}</code>
            {importing && <span class="badge is-import">To be imported</span>}
          </span>
          {send && <Choices address={address} send={send} />}
        </li>
      ))}
    </ul>
    {omittedLost > 0 && <p class="muted">{number(omittedLost)} more are listed once these are dealt with.</p>}
    {lost.some(({ importing }) => importing) && overview.waitingPlan && (
      <p>
        <a href={`${path}/plan`}>Review the plan</a>
      </p>
    )}
    {lost.some(({ importing }) => importing) && overview.explanation.ready === 'False' && (
      <p class="condition">{overview.explanation.message}</p>
    )}
  </Card>
);
