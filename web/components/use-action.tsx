import { useRef, useState } from 'preact/hooks';
import { getJson, postJson } from '../lib/api.ts';
import { connectionStore } from '../lib/connection.ts';
import { HttpError } from '../lib/http.ts';
import { checkSession } from '../lib/session.ts';
import { Notice, type Tone } from './states.tsx';

/** What a page acts on. */
export interface Target<State> {
  /** In the API: where requests go, and where `state` is read from. */
  path: string;
  statePath: string;
  state: State | undefined;
  /** Equal for two states that a refusal would be equally true of. */
  situationOf(state: State): string;
  refresh(): void;
}

interface Report<State> {
  tone: Tone;
  message: string;
  /** The notice goes for good once this has been true and no longer is. */
  holds(state: State): boolean;
}

export interface Request<State, Reply> {
  verb: string;
  /** Completes "Could not". */
  words: string;
  body?: object;
  report(reply: Reply): Report<State> | undefined;
}

export type Action<State> = ReturnType<typeof useAction<State>>;

/** Asks for something to be done, and keeps the server's answer for as long as it is true. */
export function useAction<State>(target: Target<State>) {
  const { path, statePath, state, situationOf, refresh } = target;
  const sending = useRef(false);
  const [busy, setBusy] = useState(false);
  const [outcome, setOutcome] = useState<Report<State> & { held?: boolean; over?: boolean }>();

  /** The page may have been behind, so a refusal holds for what it showed and for what is true now. */
  async function refusal(words: string, error: Error): Promise<Report<State>> {
    const message = `Could not ${words}. ${error.message}`;
    if (error instanceof HttpError && error.status === 0) {
      let wasDown = false;
      const holds = () => {
        wasDown ||= connectionStore.get() === 'down';
        return !wasDown || connectionStore.get() !== 'live';
      };
      return { tone: 'bad', message, holds };
    }
    void checkSession();
    const now = await getJson<State>(statePath).catch(() => undefined);
    const situations = [state, now].flatMap((each) => (each ? situationOf(each) : []));
    return { tone: 'bad', message, holds: (shown) => situations.includes(situationOf(shown)) };
  }

  async function send<Reply>({ verb, words, body, report }: Request<State, Reply>) {
    if (sending.current) return;
    sending.current = true;
    setBusy(true);
    setOutcome(undefined);
    setOutcome(await postJson<Reply>(`${path}/${verb}`, body).then(report, (error: Error) => refusal(words, error)));
    sending.current = false;
    setBusy(false);
    refresh();
  }

  const holds = Boolean(outcome && state && outcome.holds(state));
  if (outcome) {
    outcome.over ||= outcome.held && !holds;
    outcome.held ||= holds;
  }
  return { busy, outcome: holds && !outcome?.over ? outcome : undefined, send, dismiss: () => setOutcome(undefined) };
}

export function Outcome<State>({ action: { outcome, dismiss } }: { action: Action<State> }) {
  if (!outcome) return null;
  return (
    <Notice tone={outcome.tone} onDismiss={dismiss}>
      <p>{outcome.message}</p>
    </Notice>
  );
}
