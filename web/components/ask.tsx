import type { ComponentProps } from 'preact';
import { useState } from 'preact/hooks';
import { firstClick } from '../lib/clicks.ts';
import { Confirm } from './confirm.tsx';

interface Props extends Omit<ComponentProps<typeof Confirm>, 'onClose'> {
  label: string;
  /** For screen readers, where several buttons have one label. */
  about?: string;
  primary?: boolean;
}

/** A button that asks before it acts. */
export function Ask({ label, about, primary, ...question }: Props) {
  // A dialog tells of its closing late, maybe after the next click, so each click gets a dialog of its own.
  const [asked, setAsked] = useState(0);
  const [closed, setClosed] = useState(0);
  return (
    <>
      <button
        type="button"
        class={`button ${primary ? 'primary' : ''}`}
        onClick={firstClick(() => setAsked(asked + 1))}
      >
        {label}
        {about && <span class="unseen"> {about}</span>}
      </button>
      {asked > closed && (
        <Confirm key={asked} {...question} onClose={() => setClosed((last) => Math.max(last, asked))} />
      )}
    </>
  );
}
