// What the command line and the console may rely on from every home's client. The test plays the controller.
import { describe, expect, test } from 'vitest';
import { historyOf, runsOf } from '../../src/client/runs.ts';
import { emptyLedger, pendingRun } from '../../src/model/records/ledger.ts';
import { readyOf } from '../../src/model/status.ts';
import { approversOf, withApprover } from '../../src/plan/approval/approval.ts';
import { statusOf } from '../../src/plan/status/status.ts';
import {
  applied,
  approvalBy,
  claimOf,
  factsOf,
  now,
  planId,
  plannedRun,
  resultOf,
  savedPlan,
  settled,
  waiting,
} from '../support/facts.ts';
import { terraform } from '../support/worlds/manifests.ts';
import { clientHarnesses } from './client-harnesses.ts';

const { by: _, ...approval } = approvalBy('');

describe.each(Object.entries(clientHarnesses))('%s', (_, open) => {
  async function withObject(spec = {}) {
    const harness = await open();
    const { home, namespace } = harness;
    await harness.declare(terraform('app', spec, { labels: { team: 'a' } }));
    const name = { namespace, name: 'app' };
    await expect.poll(() => home.objects.list()).toEqual([name]);
    const object = await home.objects.get(name);
    const stored = () => home.records.load(object);
    async function commit(ledger, retired?) {
      expect(await home.records.commit(object, (await stored()).version, ledger, retired)).toBe(true);
    }
    return { ...harness, name, object, stored, commit, seenByController: () => home.objects.get(name) };
  }

  test('objects are listed and read as the controller has them', async () => {
    const { client, home, name, object, declare } = await withObject();
    await declare(terraform('other'));
    const namesIn = async (namespace?) =>
      (await client.list(namespace))
        .filter(({ metadata }) => metadata.namespace === name.namespace)
        .map(({ metadata }) => metadata.name);
    expect([await namesIn(name.namespace), await namesIn()]).toEqual([
      ['app', 'other'],
      ['app', 'other'],
    ]);
    expect([await client.list('empty'), await client.get({ ...name, name: 'absent' })]).toEqual([[], undefined]);

    const facts = factsOf({ object, inputs: { state: 'failed', reason: 'ArtifactFailed', message: 'No branch.' } });
    await home.objects.writeStatus(facts, statusOf(facts, now));
    const details = await client.get(name);
    expect(details).toEqual({ resource: expect.anything(), object, ledger: emptyLedger });
    expect(details.resource).toMatchObject({
      kind: 'Terraform',
      metadata: { ...name, generation: 1, labels: { team: 'a' } },
      spec: object.spec,
    });
    expect(readyOf(details.resource.status)).toMatchObject({ reason: 'ArtifactFailed', message: 'No branch.' });
    expect(await client.list(name.namespace)).toContainEqual(details.resource);
  });

  test("history is newest first, and neither it nor a preview's claim is in the ledger", async () => {
    const { client, name, object, commit } = await withObject();
    expect(await client.history(object)).toEqual([]);
    const runs = [1, 2].map((number) => plannedRun({ number, result: 'superseded' }));
    for (const run of runs) await commit(waiting({ number: run.number + 1 }), run);
    expect(await client.history(object)).toEqual(runs.toReversed());

    const claim = claimOf('plan', { preview: { pull: 7, commit: 'c', key: 'k' } });
    await commit(waiting({ number: 3 }, { claim }));
    const { ledger } = await client.get(name);
    expect([ledger.run, ledger.claim]).toEqual([plannedRun({ number: 3 }), undefined]);
  });

  test('plans push no apply out of history, nor its plan and log, and the list says what it lacks', async () => {
    const { client, name, object, commit, putBlob, endJob } = await withObject();
    const text = await putBlob(object, Buffer.from('the plan'));
    const apply = plannedRun({ result: 'applied', plan: savedPlan({ text }), jobs: ['the-apply'] });
    await endJob(object, 'the-apply', resultOf({ type: 'same-plan' }), ['the log\n']);
    await commit(waiting({ number: 2 }), apply);
    for (let number = 2; number < 24; number++)
      await commit(waiting({ number: number + 1 }), plannedRun({ number, result: 'superseded' }));

    const { runs, omitted } = await historyOf(client, await client.get(name));
    expect([runs.at(-1), runs.length + omitted, omitted > 0]).toEqual([apply, 24, true]);
    expect([String(await client.readBlob(object, text)), await client.readLog(object, 'the-apply', 0)]).toEqual([
      'the plan',
      'the log\n',
    ]);
    expect(await client.histories(name)).toEqual([{ object: name, runs, hasApplied: false }]);
    expect(await client.histories({ ...name, name: 'absent' })).toEqual([]);
  });

  test('an apply is in the history while the plan that follows it is not recorded yet', async () => {
    const { client, name, object, commit, endJob } = await withObject();
    const claim = claimOf('plan');
    await commit(applied({ claim }));
    await endJob(object, claim.id, resultOf({ type: 'changes', plan: savedPlan() }));
    const { runs, omitted } = await historyOf(client, await client.get(name));
    expect([runs.map(({ result }) => result), omitted]).toEqual([['pending', 'applied'], 0]);
    expect((await client.histories(name))[0].runs).toEqual(runs);
  });

  test("a job's result shows before a controller has recorded it, and its log can be read in parts", async () => {
    const { client, name, object, commit, stored, endJob } = await withObject();
    const claim = claimOf('plan', { requests: { replan: 'token' } });
    await commit({ ...emptyLedger, claim });
    await endJob(object, claim.id, resultOf({ type: 'changes', plan: savedPlan() }), ['größe 😀\n', 'second\n']);
    const { ledger } = await client.get(name);
    expect([ledger.claim, ledger.run.plan.id, ledger.answer.token]).toEqual([undefined, planId, 'token']);
    expect((await stored()).ledger.claim).toEqual(claim);

    const whole = 'größe 😀\nsecond\n';
    const from = (offset) => client.readLog(object, claim.id, offset);
    expect([await from(0), await from(whole.indexOf('second')), await from(whole.length)]).toEqual([
      whole,
      'second\n',
      '',
    ]);
    expect(await client.readLog(object, 'unknown', 0)).toBe('');
  });

  test('a blob is read only if it has its hash', async () => {
    const { client, object, putBlob } = await withObject();
    const content = Buffer.from([0, 255, 128, 10]);
    const ref = await putBlob(object, content);
    expect(await client.readBlob(object, ref)).toEqual(content);
    expect(await client.readBlob(object, { ...ref, hash: '0'.repeat(64) })).toBeUndefined();
  });

  test.each([undefined, 2])(
    "an approval is in its caller's name, and the next does not push it out (%s needed)",
    async (approvals) => {
      const { client, home, name, object, commit, stored, approver } = await withObject();
      await commit(waiting({ plan: savedPlan({ guardrails: { key: 'key', verdicts: [], approvals } }) }));
      const [ann, bob] = [await approver('ann'), await approver('bob')];
      const given = await ann.client.approve(object, approval);
      expect(given).toEqual({ ...approval, by: ann.user, at: expect.any(Number) });
      expect((await client.get(name)).approval).toEqual(given);
      await expect.poll(async () => (await stored()).approval).toEqual(given);

      // A client may count the first approval itself, or wait until the controller has.
      const second = bob.client.approve(object, approval);
      await client.nextChange();
      const seen = await stored();
      await home.records.commit(object, seen.version, withApprover(seen.ledger, seen.approval));
      await second;
      const details = await client.get(name);
      if (approvals)
        expect(approversOf(pendingRun(details.ledger), details.ledger, details.approval)).toEqual([ann.user, bob.user]);
      expect((await runsOf(client, details))[0].approvals).toEqual(
        [ann, bob].map(({ user }) => ({ by: user, at: expect.any(Number) })),
      );
    },
  );

  test('the newest request of each kind reaches the controller, and changes no generation', async () => {
    const { client, name, object, seenByController } = await withObject();
    const requests = { replan: 'a', reconcile: 'b', order: '{"type":"list"}', cancel: 'job-1' };
    await client.request(name, 'replan', 'older');
    for (const [kind, token] of Object.entries(requests)) await client.request(name, kind, token);
    await expect
      .poll(seenByController)
      .toMatchObject({ requests, generation: object.generation, canceller: { job: 'job-1', by: expect.any(String) } });
    expect([(await client.get(name)).object.requests, await client.attended(name)]).toEqual([requests, true]);

    const absent = { ...name, name: 'absent' };
    await client.request(absent, 'replan', 'a');
    expect(await client.get(absent)).toBeUndefined();
  });

  test('suspending, resuming and unlocking change the spec, and keep the rest of it', async () => {
    const { client, name, object, seenByController } = await withObject({ tfstate: { lockTimeout: '5s' } });
    const after = (edits, spec) => ({ generation: object.generation + edits, spec: { ...object.spec, ...spec } });
    await client.setSuspended(name, true);
    await client.setSuspended(name, true);
    await expect.poll(seenByController).toMatchObject(after(1, { suspend: true }));
    await client.setSuspended(name, false);
    await client.forceUnlock(object, 'lock');
    const tfstate = { lockTimeout: '5s', forceUnlock: 'yes', lockIdentifier: 'lock' };
    await expect.poll(seenByController).toMatchObject(after(3, { suspend: false, tfstate }));
  });

  test('a removed object is gone, and the client says what has become of its resources', async () => {
    const { client, home, name, object, commit, retract } = await withObject();
    await commit(settled());
    retract('app');
    expect(await client.remove(object)).toBe('Its resources and state are left as they are.');
    expect([await client.get(name), await client.list(name.namespace)]).toEqual([undefined, []]);
    await expect.poll(() => home.objects.list()).toEqual([]);
  });
});
