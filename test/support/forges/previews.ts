import { expect } from 'vitest';
import { markerOf } from '../../../src/pull-requests/comment/markdown.ts';
import { gitRepository, secret, terraform } from '../worlds/manifests.ts';

/** The address of a controller that was started with `--listen 127.0.0.1:0`. */
export async function addressOf(controller) {
  const port = () => /Listening on http:\/\/127\.0\.0\.1:(\d+)|"port":(\d+)/.exec(controller.output.all);
  await expect.poll(port).not.toBeNull();
  return `http://127.0.0.1:${port()[1] ?? port()[2]}`;
}

/** Ties a world to a repository on a forge. */
export async function reviewing(world, forge, { interval = '1h' } = {}) {
  await world.declare(
    secret('forge', { token: forge.token, webhookSecret: 'signed' }),
    secret('git', { username: 'bot', password: forge.token }),
    gitRepository(forge.cloneUrl, { interval, secretRef: { name: 'git' } }),
  );
  const branchPlanner = { enabled: true, provider: forge.provider, apiUrl: forge.apiUrl, secretRef: { name: 'forge' } };
  const own = async (pull) => (await forge.comments(pull)).filter(({ body }) => markerOf(body));
  return {
    object: (name, spec = {}) => terraform(name, { branchPlanner, ...spec }),
    /** Waits until the one comment has this text, and returns all of it. */
    async shows(pull, text) {
      await expect.poll(async () => (await own(pull))[0]?.body ?? '', { interval: 150 }).toContain(text);
      const comments = await own(pull);
      expect(comments).toHaveLength(1);
      return comments[0].body;
    },
    /** Waits until the commit's statuses are these, by the last part of their names. */
    states: (commit, wanted) =>
      expect
        .poll(
          async () =>
            Object.fromEntries(
              (await forge.statuses(commit)).map(({ context, state }) => [context.split('/')[2] ?? 'all', state]),
            ),
          { interval: 150 },
        )
        .toEqual(wanted),
  };
}
