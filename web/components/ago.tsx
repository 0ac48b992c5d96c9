import { formatDuration } from '../../src/support/time.ts';
import { useTicks } from '../lib/use-ticks.ts';

export function Ago({ time }: { time: string }) {
  useTicks();
  const age = Date.now() - Date.parse(time);
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {age < 10_000 ? 'just now' : `${formatDuration(age)} ago`}
    </time>
  );
}
