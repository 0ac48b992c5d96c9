import type { RunLog } from '../../src/server/api/schemas.ts';
import { Paged } from '../components/paged.tsx';
import { Empty, WhenLoaded } from '../components/states.tsx';
import { counted } from '../lib/format.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import type { Subject } from '../object/subject.ts';
import { titleOf } from './titles.ts';

const Jobs = ({ lines, titles }: { lines: RunLog['items']; titles: RunLog['jobs'] }) =>
  [...new Set(lines.map(({ job }) => job))].map((id) => (
    <div key={id} class="stack tight">
      <h3 title={`Job ${id}`}>{titleOf(titles.find(({ job }) => job === id))}</h3>
      <pre class="panel text">{lines.flatMap(({ job, line }) => (job === id ? line : [])).join('\n')}</pre>
    </div>
  ));

/** `path` is the log's in the API. */
export function RunLogView({ subject, path }: { subject: Subject; path: string }) {
  return (
    <WhenLoaded loaded={useLoaded<RunLog>(path, subject.version)}>
      {({ run, items, jobs, omittedJobs }) => (
        <section class="stack" aria-label="Log">
          <div class="line">
            <h2>Log of run {run}</h2>
            <a href={`${subject.path}/runs/${run}`}>Read its plan</a>
          </div>
          {omittedJobs && <p class="muted">Not kept: the logs of {counted(omittedJobs, 'job')} that began no apply.</p>}
          {items.length ? (
            <Paged items={items} size={2000}>
              {(page) => <Jobs lines={page} titles={jobs} />}
            </Paged>
          ) : (
            <Empty title="No log">The engine wrote nothing, or its log is gone.</Empty>
          )}
        </section>
      )}
    </WhenLoaded>
  );
}
