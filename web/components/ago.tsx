import { formatDuration } from '../../src/support/time.ts';
import { createStore, useStore } from '../lib/store.ts';

const ticks = createStore(0);
setInterval(() => ticks.set(ticks.get() + 1), 10_000);

export function Ago({ time }: { time: string }) {
  useStore(ticks);
  const age = Date.now() - Date.parse(time);
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {age < 10_000 ? 'just now' : `${formatDuration(age)} ago`}
    </time>
  );
}
