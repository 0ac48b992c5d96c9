// What a view shows in place of its content.
import type { ComponentChildren } from 'preact';
import { HttpError } from '../lib/http.ts';
import { useTitle } from '../lib/router.ts';
import type { Loaded } from '../lib/use-loaded.ts';

export const Loading = () => (
  <p class="loading muted" role="status">
    Loading…
  </p>
);

export const Empty = ({ title, children }: { title: string; children?: ComponentChildren }) => (
  <div class="empty">
    <strong>{title}</strong>
    {children && <p class="muted">{children}</p>}
  </div>
);

export type Tone = 'bad' | 'warn' | 'good' | 'info';

interface NoticeProps {
  tone: Tone;
  onDismiss?(): void;
  children: ComponentChildren;
}

export const Notice = ({ tone, onDismiss, children }: NoticeProps) => (
  <div class={`notice is-${tone}`} role={tone === 'bad' || tone === 'warn' ? 'alert' : 'status'}>
    {children}
    {onDismiss && (
      <button type="button" class="button quiet" onClick={onDismiss}>
        Dismiss
      </button>
    )}
  </div>
);

/** Asking again would bring the same answer. */
const finalAnswers: Record<number, string> = { 400: 'That cannot be used', 403: 'Not allowed', 404: 'Not found' };

function Failure({ error, retry }: { error: Error; retry(): void }) {
  const title = error instanceof HttpError && finalAnswers[error.status];
  if (title) return <Empty title={title}>{error.message}</Empty>;
  return (
    <Notice tone="bad">
      <p>{error.message}</p>
      <button type="button" class="button" onClick={retry}>
        Try again
      </button>
    </Notice>
  );
}

/** Its children once there is data, under the error if the last request failed. */
export function WhenLoaded<T>({ loaded, children }: { loaded: Loaded<T>; children(data: T): ComponentChildren }) {
  const { data, error, reload } = loaded;
  return (
    <>
      {error && <Failure error={error} retry={reload} />}
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}

export function NotFound({ within }: { within?: boolean }) {
  useTitle('Not found');
  return (
    <>
      {!within && <h1>Not found</h1>}{' '}
      <Empty title="There is no such page">
        <a href="/">Go to the fleet</a>
      </Empty>
    </>
  );
}
