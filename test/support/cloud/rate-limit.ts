// The published limits: 30 requests a second, and 30 listings of a workspace's runs a minute.

/** A fixed window, which a test may fill. `refused` counts the requests that came too early. */
function limit(requests: number, windowMs: number) {
  const state = { used: 0, endsAt: 0, taken: 0, refused: 0 };
  return Object.assign(state, {
    /** Other clients of the same user have used up the window, which ends in `ms`. */
    exhaust: (ms: number) => Object.assign(state, { used: requests, endsAt: Date.now() + ms }),
    take() {
      if (Date.now() >= state.endsAt) Object.assign(state, { used: 0, endsAt: Date.now() + windowMs });
      const allowed = state.used++ < requests;
      state[allowed ? 'taken' : 'refused']++;
      const headers = {
        'x-ratelimit-limit': String(requests),
        'x-ratelimit-remaining': String(Math.max(requests - state.used, 0)),
        'x-ratelimit-reset': String((state.endsAt - Date.now()) / 1000),
      };
      return { allowed, headers };
    },
  });
}

export const rateLimits = () => ({ requests: limit(30, 1000), listings: limit(30, 60_000) });

export const isListing = (method: string, path: string) => method === 'GET' && /^workspaces\/[^/]+\/runs$/.test(path);
