import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { firstClick } from '../lib/clicks.ts';

interface Props {
  title: string;
  /** The words on the button that goes ahead. */
  action: string;
  dangerous: boolean;
  /** It gets the values of the fields among the children, which have to be valid. */
  onConfirm(fields: FormData): void;
  onClose(): void;
  children: ComponentChildren;
}

/** A modal question. The focus starts on the way back, so that a second Enter does no harm. */
export function Confirm({ title, action, dangerous, onConfirm, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const form = useRef<HTMLFormElement>(null);
  const id = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);

  function confirm() {
    if (!form.current?.reportValidity()) return;
    const fields = new FormData(form.current);
    dialog.current?.close();
    onConfirm(fields);
  }

  return (
    <dialog ref={dialog} aria-labelledby={`${id}-title`} aria-describedby={`${id}-text`} onClose={onClose}>
      <h2 id={`${id}-title`}>{title}</h2>
      <form id={`${id}-text`} class="stack" ref={form} onSubmit={(event) => event.preventDefault()}>
        {children}
      </form>
      <div class="buttons">
        <button type="button" class="button" autofocus onClick={firstClick(() => dialog.current?.close())}>
          Go back
        </button>
        <button type="button" class={`button ${dangerous ? 'danger' : 'primary'}`} onClick={firstClick(confirm)}>
          {action}
        </button>
      </div>
    </dialog>
  );
}
