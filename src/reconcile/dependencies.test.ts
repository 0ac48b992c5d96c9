import { expect, test } from 'vitest';
import { observeDependencies } from './dependencies.ts';

const object = (name, dependsOn, more = {}) => ({
  namespace: 'ns',
  name,
  spec: { dependsOn: [{ name: dependsOn }] },
  ...more,
});
const problem = { reason: 'ManifestMissing', message: '' };

test.each([
  ['is missing', undefined, 'ready', 'does not exist', true],
  ['closes a cycle', object('base', 'app'), 'ready', 'forms a cycle', true],
  ['closed a cycle before its manifest went', object('base', 'app', { problem }), 'failed', 'is not ready', true],
  ['has lost resources', object('base', 'other'), 'lost', 'is not ready', true],
  ['has drifted', object('base', 'other'), 'drifted', 'is not ready', false],
])('a dependency that %s', async (_, base, standing, message, failing) => {
  const app = object('app', 'base');
  const lookup = { get: async ({ name }) => ({ app, base })[name], view: async () => ({ standing, busy: false }) };
  const { blocked } = await observeDependencies(app, lookup);
  expect(blocked).toMatchObject({ message: expect.stringContaining(message), failing });
});
