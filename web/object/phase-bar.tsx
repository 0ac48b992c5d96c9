import { formatDuration } from '../../src/support/time.ts';

/** In the order in which they happen. Others follow. */
const known = ['init', 'plan', 'show', 'snapshot', 'apply', 'outputs'];

export function PhaseBar({ timings }: { timings: Record<string, number> }) {
  const phases = [...new Set([...known, ...Object.keys(timings)])].flatMap((name) => {
    const ms = timings[name];
    return ms === undefined ? [] : { name, ms, look: `phase-${known.includes(name) ? name : 'other'}` };
  });
  if (!phases.length) return null;
  return (
    <div class="phases">
      <div class="bar" aria-hidden="true">
        {phases.map(({ name, ms, look }) => (
          <span key={name} class={look} style={{ flexGrow: String(ms) }} />
        ))}
      </div>
      <ul aria-label="Time by phase">
        {phases.map(({ name, ms, look }) => (
          <li key={name} class={`dot ${look}`}>
            {name} {formatDuration(ms)}
          </li>
        ))}
        <li>
          <strong>{formatDuration(phases.reduce((sum, { ms }) => sum + ms, 0))} in all</strong>
        </li>
      </ul>
    </div>
  );
}
