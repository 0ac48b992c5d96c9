import { useState } from 'preact/hooks';
import type { MessageReply, Recovery, RequestReply } from '../../src/server/api/schemas.ts';
import { Ask } from '../components/ask.tsx';
import { Card } from '../components/card.tsx';
import { Notice, WhenLoaded } from '../components/states.tsx';
import { Outcome, useAction } from '../components/use-action.tsx';
import { useLoaded } from '../lib/use-loaded.ts';
import type { Subject } from '../object/subject.ts';
import { CommandLog } from './command-log.tsx';
import { LostResources } from './lost-resources.tsx';
import type { Send } from './send.ts';
import { Snapshots } from './snapshots.tsx';

const situationOf = ({ lost, lockId, mismatch, openCommand }: Recovery) =>
  JSON.stringify([lost, lockId, mismatch, openCommand]);

const Lock = ({ lockId, unlock }: { lockId: string; unlock?(): void }) => (
  <Card title="State lock">
    <p>
      Somebody else holds the lock <code>{lockId}</code>. The overview says who, and since when.
    </p>
    {unlock && (
      <div class="buttons">
        <Ask label="Unlock…" title="Break this lock?" action="Break the lock" dangerous onConfirm={unlock}>
          <p>
            <code>{lockId}</code>
          </p>
          <p>Do this only if its holder has ended. If that is still applying, the two can corrupt state.</p>
        </Ask>
      </div>
    )}
  </Card>
);

const Mismatch = ({ mismatch, send }: { mismatch: NonNullable<Recovery['mismatch']>; send?: Send }) => (
  <Card title={mismatch.kind === 'unsaved' ? 'State was not saved' : 'State has changed'}>
    <p class="condition">{mismatch.message}</p>
    <p>Restore a snapshot below, or accept the state that the backend holds now.</p>
    {send && (
      <div class="buttons">
        <Ask
          key={mismatch.id}
          label="Accept…"
          title="Accept the state that the backend holds?"
          action="Accept this state"
          dangerous
          onConfirm={() => send('state/accept', 'accept it', { id: mismatch.id })}
        >
          <p>
            Work goes on with that state. The next plan creates again whatever it lacks, and under <code>auto</code>{' '}
            that plan may be applied at once.
          </p>
        </Ask>
      </div>
    )}
  </Card>
);

/** Only the reply to this page's own command is news. */
function Reply({
  recovery: { openCommand, reply },
  token,
  dismiss,
}: {
  recovery: Recovery;
  token?: string;
  dismiss(): void;
}) {
  if (openCommand)
    return (
      <Notice tone="info">
        <p>The controller is working on the command…</p>
      </Notice>
    );
  if (!reply || reply.token !== token) return null;
  return (
    <Notice tone={reply.done ? 'good' : 'bad'} onDismiss={dismiss}>
      <p class="lines">
        {!reply.done && <strong>That was not done. </strong>}
        {reply.message}
      </p>
    </Notice>
  );
}

function Remedies({ subject, recovery }: { subject: Subject; recovery: Recovery }) {
  const { path, refresh, overview } = subject;
  const { lost, lockId, mismatch, reply } = recovery;
  const action = useAction({ path, statePath: `${path}/recovery`, state: recovery, situationOf, refresh });
  const [sent, setSent] = useState<{ token: string; situation?: string; isPast?: boolean }>();

  const command: Send = (verb, words, body) =>
    action.send<RequestReply>({ verb, words, body, report: ({ token }) => void setSent({ token }) });
  const unlock = () =>
    action.send<MessageReply>({
      verb: 'unlock',
      words: 'unlock it',
      body: { lockId },
      report: ({ message }) => ({ tone: 'info', message, holds: (now) => now.lockId === lockId }),
    });
  const send = overview.can.edit ? command : undefined;
  // A reply may speak of what is left to do, so it goes when that changes. It stays among the earlier actions.
  if (sent && reply?.token === sent.token) {
    sent.situation ??= situationOf(recovery);
    sent.isPast ||= sent.situation !== situationOf(recovery);
  }

  return (
    <>
      <Outcome action={action} />
      <Reply recovery={recovery} token={sent?.isPast ? undefined : sent?.token} dismiss={() => setSent(undefined)} />
      {!send && <p class="muted">You can read this page. To act, you need the right to edit the object.</p>}
      {lost.length > 0 && <LostResources subject={subject} recovery={recovery} send={send} />}
      {lockId && <Lock key={lockId} lockId={lockId} unlock={send && unlock} />}
      {mismatch && <Mismatch mismatch={mismatch} send={send} />}
      {!lost.length && !lockId && !mismatch && (
        <p class="muted">No resource is lost, no lock is in the way, and state has not been found to have changed.</p>
      )}
      <Snapshots snapshots={recovery.snapshots} send={send} />
      {recovery.commands.length > 0 && <CommandLog commands={recovery.commands} />}
    </>
  );
}

export function RecoveryView({ subject }: { subject: Subject }) {
  const loaded = useLoaded<Recovery>(`${subject.path}/recovery`, subject.version);
  return <WhenLoaded loaded={loaded}>{(recovery) => <Remedies subject={subject} recovery={recovery} />}</WhenLoaded>;
}
