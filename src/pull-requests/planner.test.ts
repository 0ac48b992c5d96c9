import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startPullPlanner } from './planner.ts';

const terraform = (name, spec = {}) => ({ namespace: 'default', name, uid: name, generation: 1, spec, requests: {} });
const data = (texts) => ({ data: Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, btoa(text)])) });

/** A home in memory. It does no I/O, so the planner has come to rest after a number of turns of the event loop. */
async function start(names, configMap = async () => undefined) {
  const objects = new Map(names.map((name) => [name, terraform(name)]));
  const ledgers = new Map();
  const [reads, problems, listeners] = [[], [], []];
  const home = {
    objects: {
      list: () => [...objects.values()],
      manages: ({ name }) => objects.has(name),
      status: () => undefined,
      get: async ({ name }) => reads.push(name) && objects.get(name),
      data: async (kind) => (kind === 'ConfigMap' ? configMap() : undefined),
    },
    records: {
      load: async ({ name }) => ({ ledger: ledgers.get(name) ?? {} }),
      commit: async ({ name }, _version, ledger) => Boolean(ledgers.set(name, ledger)),
    },
    sets: { list: () => [] },
    sources: {},
    subscribe: (listener) => listeners.push(listener),
  };
  const planner = startPullPlanner(home, {
    configPlaces: [{ namespace: 'default', name: 'branch-planner' }],
    covers: () => true,
    wake() {},
    onProblem: (message) => problems.push(message),
  });
  onTestFinished(planner.stop);

  /** Announces changes, shows the controller's readings, and returns the names that the planner has read itself. */
  async function readsAfter(...ids) {
    for (const id of ids) for (const listener of listeners) listener(id);
    for (const object of objects.values())
      if (ids.includes(`Terraform/default/${object.name}`)) planner.wantedBy(object);
    for (let turn = 0; turn < 10; turn++) await setImmediate();
    return reads.splice(0);
  }
  return { objects, ledgers, problems, readsAfter };
}

test('reads an object without previews once, and again only when it asks for them', async () => {
  const { objects, problems, readsAfter } = await start(['a', 'b']);
  expect(await readsAfter()).toEqual(['a', 'b']);
  expect(await readsAfter('Terraform/default/a', 'Terraform/default/b', 'Terraform/other/shard')).toEqual([]);

  objects.set('b', terraform('b', { branchPlanner: { enabled: true } }));
  expect(await readsAfter('Terraform/default/a', 'Terraform/default/b')).toEqual(['b']);
  expect(problems).toEqual([expect.stringContaining('default/b: spec.branchPlanner needs a GitRepository')]);
});

test('drops the result of a preview that was running when previews were turned off', async () => {
  const { ledgers, readsAfter } = await start(['a']);
  ledgers.set('a', { claim: { preview: { pull: 1 } } });
  await readsAfter();
  ledgers.set('a', { previews: [{ pull: 1 }] });
  await readsAfter('Terraform/default/a');
  expect(ledgers.get('a')).toEqual({});
});

test('reads the objects again only when the ConfigMap says something new, and tells of its fault once', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const configMap = vi.fn().mockRejectedValue(new Error('no answer'));
  const { ledgers, problems, readsAfter } = await start(['a'], configMap);
  ledgers.set('a', { previews: [{ pull: 1 }] });
  expect(await readsAfter()).toEqual(['a']);

  vi.advanceTimersByTime(30_000);
  expect(await readsAfter()).toEqual([]);
  expect(configMap).toHaveBeenCalledTimes(2);
  expect(problems).toEqual(['Previews for the listed objects: no answer']);
  expect(ledgers.get('a').previews).toHaveLength(1);

  configMap.mockResolvedValue(data({ resources: '[]' }));
  expect(await readsAfter('ConfigMap/default/branch-planner')).toEqual(['a']);
  expect(ledgers.get('a')).toEqual({});
  expect(await readsAfter('ConfigMap/default/branch-planner')).toEqual([]);
});
