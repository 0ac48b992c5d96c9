import { useEffect, useMemo, useState } from 'preact/hooks';
import { getJson } from './api.ts';
import { connectionStore } from './connection.ts';

export interface Loaded<T> {
  /** The last answer. It stays while a newer one is on its way, or cannot be had. */
  data?: T;
  error?: Error;
  reload(): void;
}

/** Loads a path, and again when `version` changes: one request at a time, so that answers cannot cross. */
export function useLoaded<T>(path: string, version?: unknown, load: (path: string) => Promise<T> = getJson): Loaded<T> {
  const [state, setState] = useState<{ path: string; data?: T; error?: Error }>({ path });

  const loader = useMemo(() => {
    const self = { busy: false, wanted: false, ended: false, reload };
    async function reload() {
      self.wanted = true;
      if (self.busy) return;
      self.busy = true;
      while (self.wanted && !self.ended) {
        self.wanted = false;
        const answer = await load(path).then(
          (data) => ({ data, error: undefined }),
          (error: Error) => ({ error }),
        );
        if (!self.ended) setState((old) => ({ ...(old.path === path && old), path, ...answer }));
      }
      self.busy = false;
    }
    return self;
  }, [path, load]);

  useEffect(() => void loader.reload(), [loader, version]);
  // What failed while the server was away is tried again once it is back.
  useEffect(
    () => state.error && connectionStore.subscribe(() => connectionStore.get() === 'live' && void loader.reload()),
    [loader, state.error],
  );
  useEffect(
    () => () => {
      loader.ended = true;
    },
    [loader],
  );
  return { ...(state.path === path && state), reload: loader.reload };
}
