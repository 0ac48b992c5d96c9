import { useState } from 'preact/hooks';
import type { ApproveReply, MessageReply } from '../../src/server/api/schemas.ts';
import { Notice } from '../components/states.tsx';
import { postJson } from '../lib/api.ts';

export type Action = ReturnType<typeof useAction>;

/** Asks for something to be done to an object, and keeps the server's answer for the reader. */
export function useAction(path: string, refresh: () => void) {
  const [busy, setBusy] = useState(false);
  const [outcome, setOutcome] = useState<{ done: boolean; message: string }>();

  async function send(verb: 'approve' | 'replan' | 'cancel' | 'suspend' | 'resume', body?: object) {
    if (busy) return;
    setBusy(true);
    setOutcome(undefined);
    try {
      const reply = await postJson<MessageReply | ApproveReply>(`${path}/${verb}`, body);
      setOutcome({ done: true, message: 'message' in reply ? reply.message : `Approved by ${reply.approvedBy}.` });
    } catch (error) {
      setOutcome({ done: false, message: `Could not ${verb}. ${(error as Error).message}` });
    }
    setBusy(false);
    refresh();
  }

  return { busy, outcome, send, dismiss: () => setOutcome(undefined) };
}

export function Outcome({ action: { outcome, dismiss } }: { action: Action }) {
  if (!outcome) return null;
  return (
    <Notice tone={outcome.done ? 'good' : 'bad'}>
      <p>{outcome.message}</p>
      <button type="button" class="button quiet" onClick={dismiss}>
        Dismiss
      </button>
    </Notice>
  );
}
