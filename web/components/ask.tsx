import type { ComponentChildren, ComponentProps } from 'preact';
import { useState } from 'preact/hooks';
import { firstClick } from '../lib/clicks.ts';
import { Confirm } from './confirm.tsx';

interface Props extends Omit<ComponentProps<typeof Confirm>, 'onClose'> {
  label: ComponentChildren;
  primary?: boolean;
}

/** A button that asks before it acts. */
export function Ask({ label, primary, ...question }: Props) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button type="button" class={`button ${primary ? 'primary' : ''}`} onClick={firstClick(() => setAsking(true))}>
        {label}
      </button>
      {asking && <Confirm {...question} onClose={() => setAsking(false)} />}
    </>
  );
}
