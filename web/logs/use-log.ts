import { useEffect, useState } from 'preact/hooks';
import type { LinesEvent } from '../../src/server/api/schemas.ts';
import type { Connection } from '../lib/connection.ts';
import { follow } from '../lib/stream.ts';

/** More would make the page slow. The end of a log is what matters. */
const kept = 10_000;

interface Log {
  jobs: LinesEvent[];
  dropped: number;
}

const emptyLog: Log = { jobs: [], dropped: 0 };

function withLines({ jobs, dropped }: Log, { job, lines }: LinesEvent): Log {
  const last = jobs.at(-1);
  const all = last?.job === job ? jobs.with(-1, { job, lines: last.lines.concat(lines) }) : [...jobs, { job, lines }];
  const excess = Math.max(0, all.reduce((sum, each) => sum + each.lines.length, 0) - kept);
  let toDrop = excess;
  const rest = all.flatMap((each) => {
    const drop = Math.min(toDrop, each.lines.length);
    toDrop -= drop;
    return drop === each.lines.length ? [] : { job: each.job, lines: each.lines.slice(drop) };
  });
  return { jobs: rest, dropped: dropped + excess };
}

export function useLog(path: string): Log & { connection: Connection } {
  const [log, setLog] = useState(emptyLog);
  const [connection, setConnection] = useState<Connection>('connecting');

  useEffect(() => {
    // A new connection repeats the log. What is shown stays until that arrives, and so does the reader's place.
    let repeated = false;
    return follow<{ lines: LinesEvent }>(path, {
      connection(state) {
        repeated = true;
        setConnection(state);
      },
      events: {
        lines(event) {
          const afresh = repeated;
          repeated = false;
          setLog((old) => withLines(afresh ? emptyLog : old, event));
        },
      },
    });
  }, [path]);

  return { ...log, connection };
}
