// What the mocks of the two Bitbuckets share.
import { createHmac } from 'node:crypto';

const states = { INPROGRESS: 'pending', SUCCESSFUL: 'success', FAILED: 'failure' };
export const pullStates = { open: 'OPEN', merged: 'MERGED', closed: 'DECLINED' };

export function signedDelivery(event, payload, secret) {
  const body = JSON.stringify(payload);
  const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
  return { headers: { 'content-type': 'application/json', 'x-event-key': event, 'x-hub-signature': signature }, body };
}

/** Build statuses. One replaces the one with its key. */
export function buildsOf(host, keyLimit) {
  return {
    /** Returns whether it is valid. */
    add(commit, build) {
      const { key, name = key, state, description, url } = build;
      if (key.length > keyLimit || !states[state] || !URL.canParse(url)) return false;
      host.addStatus({ commit, context: name, state: states[state], description, url, build });
      return true;
    },
    list: (commit) =>
      [
        ...new Map(
          host.statuses.filter((each) => each.commit === commit).map(({ build }) => [build.key, build]),
        ).values(),
      ].reverse(),
  };
}
