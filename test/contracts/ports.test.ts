// What the core may rely on from every home.

import { describe, expect, test } from 'vitest';
import { keyOf } from '../../src/model/objects.ts';
import { emptyLedger } from '../../src/model/records/ledger.ts';
import { hasVanished, memberAnnotations } from '../../src/model/sets.ts';
import { decide } from '../../src/plan/decide.ts';
import { continuous } from '../../src/plan/facts.ts';
import { statusOf } from '../../src/plan/status/status.ts';
import { act } from '../../src/reconcile/act.ts';
import { createModuleFiles } from '../../src/reconcile/files/module-files.ts';
import { createGraph } from '../../src/reconcile/graph/graph.ts';
import { observe } from '../../src/reconcile/observe.ts';
import { configMap, greeting, secret, terraform, terraformSet } from '../support/worlds/manifests.ts';
import { harnesses } from './harnesses.ts';

describe.each(Object.entries(harnesses))('%s', (_, open) => {
  async function withObject(spec = {}) {
    const { world, home, namespace } = await open();
    const heard = [];
    home.subscribe((id) => heard.push(id));
    const commit = await world.commit({ 'app/main.tf': greeting() });
    await world.declare(terraform('app', spec));
    const name = { namespace, name: 'app' };
    await expect.poll(() => home.objects.list()).toEqual([name]);
    const observer = { home, finder: createModuleFiles(home.sources.store), demandFor: () => continuous, onRead() {} };
    const look = async () => observe(observer, await home.objects.get(name));
    await expect.poll(async () => (await look()).facts.inputs.state).toBe('ready');
    return { world, home, name, object: await home.objects.get(name), heard, commit, observer, look };
  }

  describe('objects', () => {
    test("an object's readers are those that depend on it or read its outputs, which can be removed", async () => {
      const { world, home, name, object } = await withObject({ writeOutputsToSecret: { name: 'out' } });
      await world.declare(
        terraform('after', { dependsOn: [{ name: 'app' }] }),
        terraform('reading', { varsFrom: [{ kind: 'Secret', name: 'out' }] }),
        terraform('other', { varsFrom: [{ kind: 'Secret', name: 'app' }] }),
      );
      await expect.poll(() => home.objects.list()).toHaveLength(4);
      expect((await home.objects.readersOf(object)).map(({ name }) => name)).toEqual(['after', 'reading']);
      await home.objects.writeOutputs(object, 'out', { data: { a: 'Yg==' }, owner: object.uid });
      await home.objects.removeOutputs(object, 'out');
      expect(await home.objects.data('Secret', { ...name, name: 'out' })).toBeUndefined();
    });

    test('a changed spec has a higher generation, and every change is announced', async () => {
      const { world, home, name, object, heard } = await withObject();
      heard.length = 0;
      await world.declare(terraform('app', { suspend: true }), secret('s', { key: 'é' }), configMap('c', { key: 'é' }));
      const ids = ['Terraform/app', 'Secret/s', 'ConfigMap/c'].map((id) => id.replace('/', `/${name.namespace}/`));
      await expect.poll(() => heard).toEqual(expect.arrayContaining(ids));
      expect(await home.objects.get(name)).toMatchObject({
        uid: object.uid,
        generation: object.generation + 1,
        spec: { suspend: true },
      });

      const data = (kind, dataName) => home.objects.data(kind, { ...name, name: dataName });
      expect([(await data('Secret', 's')).data, (await data('ConfigMap', 'c')).data]).toEqual([
        { key: 'w6k=' },
        { key: 'w6k=' },
      ]);
      expect([await data('Secret', 'c'), await home.objects.get({ ...name, name: 'other' })]).toEqual([
        undefined,
        undefined,
      ]);
    });

    test('a status is written once, and outputs belong to their object', async () => {
      const { home, name, object, look } = await withObject({ writeOutputsToSecret: { name: 'out' } });
      const { facts } = await look();
      const status = statusOf(facts, 0);
      expect([await home.objects.writeStatus(facts, status), await home.objects.writeStatus(facts, status)]).toEqual([
        true,
        false,
      ]);
      expect(home.objects.status(name)).toEqual(status);

      await home.objects.writeOutputs(object, 'out', { data: { a: 'MQ==' }, owner: object.uid });
      const written = await home.objects.data('Secret', { ...name, name: 'out' });
      expect(written).toMatchObject({ data: { a: 'MQ==' }, owner: object.uid });
      expect(home.objects.outputsConflict(object, written)).toBeUndefined();
      expect(home.objects.outputsConflict({ ...object, uid: 'another' }, written)).toContain('already holds');
    });
  });

  describe('sets', () => {
    test('a set writes, marks and gives up its objects, and knows who else has a folder', async () => {
      const { world, home, name, object } = await withObject();
      const [setName, own] = ['s', 's-net'].map((each) => ({ ...name, name: each }));
      await world.declare(terraformSet('s'));
      await expect.poll(() => home.sets.get(setName)).toBeDefined();
      const set = home.sets.get(setName);
      const standings = async () =>
        (await home.sets.neighbours(set))
          .map(({ object, dir, standing }) => `${object.name} ${dir} ${standing}`)
          .sort();

      const spec = { sourceRef: set.spec.sourceRef, path: './net/' };
      const annotations = { [memberAnnotations.set]: 's' };
      await home.sets.write(set, { name: own.name, dir: 'net', spec, labels: { a: 'b' }, annotations });
      await expect.poll(standings).toEqual(['app app explicit', 's-net net own']);
      expect(await home.objects.inFolder(object, 'net')).toMatchObject([own]);

      await home.sets.setVanished(own, true);
      await expect.poll(async () => hasVanished(await home.objects.get(own))).toBe(true);
      await home.sets.release(own, 'Its folder has been moved.');
      await expect.poll(standings).not.toContain('s-net net own');
    });
  });

  describe('records', () => {
    test('of two commits from one version, one wins', async () => {
      const { home, object } = await withObject();
      expect(await home.records.load(object)).toEqual({ ledger: emptyLedger });
      for (const round of [1, 2]) {
        const { version } = await home.records.load(object);
        const ledgers = [10, 20].map((jobs) => ({ ...emptyLedger, jobs: jobs + round }));
        const won = await Promise.all(ledgers.map((ledger) => home.records.commit(object, version, ledger)));
        expect(won.toSorted()).toEqual([false, true]);
        expect((await home.records.load(object)).ledger).toEqual(ledgers[won.indexOf(true)]);
      }
    });
  });

  describe('sources', () => {
    test('a source stays at its revision until a new token asks for a fetch', async () => {
      const { world, home, object, commit } = await withObject();
      const revision = async (tokens) => {
        const source = await home.sources.resolve(object, tokens, () => {});
        return source.refreshing ? 'refreshing' : source.snapshot.pinned.revision;
      };
      const next = await world.commit({ 'app/more.tf': '' });
      expect([await revision([]), await revision(['token'])]).toEqual([`main@sha1:${commit}`, 'refreshing']);
      await expect.poll(() => revision(['token'])).toBe(`main@sha1:${next}`);
    });
  });

  describe('runners', () => {
    async function planning() {
      const setup = await withObject();
      const gate = setup.world.probes.close('before-plan');
      const seen = await setup.look();
      const action = { type: 'plan', stamp: seen.facts.inputs.stamp, cause: { kind: 'first', changed: [] } };
      const [started, outdated] = [await act(setup.observer, seen, action), await act(setup.observer, seen, action)];
      expect([started.type, outdated]).toEqual(['job-started', undefined]);
      const runner = await gate.reached();
      const inspect = () => setup.home.runners.inspect(setup.object, started.claim);
      expect(await inspect()).toEqual({ state: 'running', cancelled: false });
      return { ...setup, gate, runner, inspect };
    }

    test('only a claimed job runs; its end is announced, and its blobs last while a record names them', async () => {
      const { world, home, object, heard, gate, inspect, observer, look } = await planning();
      gate.open();
      await expect.poll(async () => (await inspect()).state).toBe('ended');
      expect(heard).toContain(`Terraform/${object.namespace}/app`);
      const { plan } = (await inspect()).result.outcome;
      await act(observer, await look(), { type: 'record' });
      expect((await home.records.readBlob(object, plan.text)).toString()).toContain('Hello, World!');
      expect([await home.records.hasBlob(object, plan.file), world.probes.calls('plan')]).toEqual([true, 1]);

      const { ledger, version } = await home.records.load(object);
      await home.records.commit(object, version, { ...ledger, run: { ...ledger.run, result: 'superseded' } });
      await expect.poll(() => home.records.hasBlob(object, plan.file)).toBe(false);
      expect(await home.records.hasBlob(object, plan.text)).toBe(true);
    });

    test('a dependency is ready only once the outputs of its ended apply are in their Secret', async () => {
      const { world, home, name, observer, look } = await withObject({
        approvePlan: 'auto',
        writeOutputsToSecret: { name: 'out' },
      });
      await world.declare(terraform('next', { path: 'app', dependsOn: [{ name: 'app' }] }));
      await expect.poll(() => home.objects.list()).toHaveLength(2);
      const next = await home.objects.get({ ...name, name: 'next' });
      const lookAtNext = () => createGraph(observer, () => {}).begin(keyOf(next))(next, () => {});
      const blocked = async () => (await lookAtNext()).facts.dependencies.blocked?.reason;
      for (const type of ['plan', 'record', 'apply', 'record', 'publish']) {
        await expect.poll(async () => decide((await look()).facts, Date.now()).type).toBe(type);
        expect(await blocked(), `before ${type}`).toBe('DependencyNotReady');
        const seen = await look();
        await act(observer, seen, decide(seen.facts, Date.now()));
      }
      await expect.poll(blocked).toBeUndefined();
    });

    test('a job whose runner dies ends as lost, with nothing begun', async () => {
      const { world, runner, gate, inspect } = await planning();
      await world.killRunner(runner);
      gate.open();
      await expect
        .poll(inspect)
        .toMatchObject({ state: 'ended', result: { outcome: { type: 'failed', reason: 'RunnerLost', began: false } } });
    });
  });
});
