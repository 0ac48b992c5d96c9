import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { JobTitle } from '../../src/server/api/schemas.ts';
import { ConnectionSign } from '../components/badges.tsx';
import { Empty } from '../components/states.tsx';
import { counted } from '../lib/format.ts';
import type { Subject } from '../object/subject.ts';
import { titleOf } from './titles.ts';
import { useLog } from './use-log.ts';

function Log({ subject: { path, overview } }: { subject: Subject }) {
  const { jobs, dropped, connection } = useLog(`${path}/logs`);
  const pane = useRef<HTMLDivElement>(null);
  const [following, setFollowing] = useState(true);
  const lastTop = useRef(0);
  // A log stays on the page after the overview has stopped naming its job.
  const titles = useRef(new Map<string, JobTitle>()).current;
  for (const [job, title] of titles)
    if (title.phase === 'plan' && !title.run) titles.set(job, { ...title, phase: 'check' });
  for (const title of overview.jobs) titles.set(title.job, title);

  useLayoutEffect(() => {
    if (following && pane.current) pane.current.scrollTop = pane.current.scrollHeight;
  }, [following, jobs]);

  // Being short of the end is no sign by itself: lines may have come since the page last scrolled.
  function scrolled({ scrollTop, scrollHeight, clientHeight }: HTMLElement) {
    if (scrollHeight - scrollTop - clientHeight < 8) setFollowing(true);
    else if (scrollTop < lastTop.current) setFollowing(false);
    lastTop.current = scrollTop;
  }

  function resume() {
    setFollowing(true);
    pane.current?.focus();
  }

  return (
    <div class="panel log">
      <div class="log-bar">
        <ConnectionSign state={connection} />
        <span class="muted">{overview.running ? 'A job is running.' : 'No job is running.'}</span>
        {!following && (
          <button type="button" class="button" onClick={resume}>
            Jump to the end
          </button>
        )}
      </div>
      <div
        class="log-lines"
        role="log"
        aria-label="Log"
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and keys have to be able to do that
        tabIndex={0}
        ref={pane}
        onScroll={({ currentTarget }) => scrolled(currentTarget)}
      >
        {dropped > 0 && (
          <p class="muted">
            <code>nigari logs</code> has {counted(dropped, 'earlier line')}.
          </p>
        )}
        {jobs.map(({ job, lines }) => (
          <div key={job}>
            <h2 title={`Job ${job}`}>{titleOf(titles.get(job))}</h2>
            <pre>{lines.join('\n')}</pre>
          </div>
        ))}
        {!jobs.length && <p class="muted">Nothing yet. Lines appear here as the engine writes them.</p>}
      </div>
    </div>
  );
}

export const LogsView = ({ subject }: { subject: Subject }) =>
  subject.overview.can.readPlans ? (
    <Log subject={subject} />
  ) : (
    <Empty title="Not allowed">Logs need the right to read this object's plans.</Empty>
  );
