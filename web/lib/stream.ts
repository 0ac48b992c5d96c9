import { apiRoot, userStore } from './api.ts';
import type { Connection } from './connection.ts';
import { checkSession } from './session.ts';

/** The server sends a heartbeat every two seconds. A frozen one keeps the connection open, and only falls silent. */
const silenceMs = 8000;

interface Listeners<Events> {
  events: { [Name in keyof Events]: (data: Events[Name]) => void };
  /** Each time it becomes `live`, the server starts from the beginning. */
  connection(state: Connection): void;
}

/** Follows server-sent events until the returned function is called, and connects again whenever they end. */
export function follow<Events>(path: string, { events, connection }: Listeners<Events>): () => void {
  let source: EventSource | undefined;
  let timer: number | undefined;
  let failures = 0;

  function after(ms: number, work: () => void) {
    clearTimeout(timer);
    timer = window.setTimeout(work, ms);
  }

  function disconnect() {
    clearTimeout(timer);
    source?.close();
  }

  function fail() {
    disconnect();
    connection('down');
    // A stream does not say why it failed.
    void checkSession();
    after(Math.min(500 * 2 ** failures++, 10_000), connect);
  }

  function connect() {
    disconnect();
    // A browser opens six connections to a host. If hidden tabs kept theirs, the next tab would hang.
    if (document.hidden) return;
    source = new EventSource(`${apiRoot}${path}?heartbeat=1`);
    after(silenceMs, fail);
    source.addEventListener('heartbeat', () => after(silenceMs, fail));
    for (const name in events) source.addEventListener(name, ({ data }) => events[name](JSON.parse(data)));
    source.onopen = () => {
      failures = 0;
      connection('live');
      void checkSession();
    };
    source.onerror = fail;
  }

  connect();
  document.addEventListener('visibilitychange', connect);
  // What a stream holds depends on whose it is.
  let user = userStore.get();
  const unsubscribe = userStore.subscribe(() => {
    if (user !== undefined) connect();
    user = userStore.get();
  });
  return () => {
    disconnect();
    unsubscribe();
    document.removeEventListener('visibilitychange', connect);
  };
}
