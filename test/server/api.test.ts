// The API against real runs, in both homes.
import { userInfo } from 'node:os';
import { expect, test } from 'vitest';
import { openApiDocument } from '../../src/server/api/openapi.ts';
import { operations } from '../../src/server/api/operations.ts';
import { apiClient, bearer } from '../support/api-client.ts';
import { serviceAccountToken } from '../support/cluster/api.ts';
import { addressOf } from '../support/forges/previews.ts';
import { inBothHomesSwapped } from '../support/worlds/homes.ts';
import { roleBinding } from '../support/worlds/kubernetes.ts';
import { greeting, terraform, vars } from '../support/worlds/manifests.ts';
import { withoutPlanTime } from '../support/worlds/world.ts';

/** Their replies are held to the OpenAPI file there. */
const testedInBrowser = [
  ...['getPullPlan', 'getPullPlanText', 'getPreview', 'getPreviewText', 'clear', 'importResource', 'forgetResource'],
  ...[
    'unlock',
    'acceptState',
    'restoreState',
    'getRollout',
    'approveRollout',
    'cancelRollout',
    'search',
    'getArchivedRun',
  ],
];

/** Three people who may do everything. */
async function peopleOf(world) {
  const { cluster, namespace } = world;
  if (!cluster) {
    Object.assign(world.env, { NIGARI_TOKEN: 'own-token', NIGARI_USERS: 'ann=token=ann, bob=token-bob' });
    return { [userInfo().username]: 'own-token', ann: 'token=ann', bob: 'token-bob' };
  }
  const people = { admin: cluster.token };
  for (const name of ['ann', 'bob']) {
    await world.declare(
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } },
      roleBinding('nigari-approver', { kind: 'ServiceAccount', name, namespace }),
    );
    people[`system:serviceaccount:${namespace}:${name}`] = await serviceAccountToken(cluster, namespace, name);
  }
  return people;
}

inBothHomesSwapped('the API', (newWorld) => {
  test('shows a plan, takes its approvals, and follows the apply', async () => {
    const world = await newWorld();
    const people = await peopleOf(world);
    const names = Object.keys(people);
    const declare = (subject, guardrails) => world.declare(terraform('app', { guardrails, vars: vars({ subject }) }));
    const password = 'output "password" {\n  value = "hunter2hunter2"\n  sensitive = true\n}\n';
    await world.commit({ 'app/main.tf': greeting(world.probes.effect('made')) + password });
    const rules = [{ name: 'always', when: 'true', action: 'warn', message: 'Mind this.' }];
    await declare('one', { approvals: 3, rules });
    const url = await addressOf(await world.up('--listen', '127.0.0.1:0'));
    const object = { namespace: world.namespace ?? 'default', name: 'app' };
    const [own, ann, bob] = Object.values(people).map((token) => apiClient(url, bearer(token), object));
    const [fleet, logs] = [await own.watch('watchFleet'), await own.watch('watchLogs')];
    const item = () =>
      fleet
        .events()
        .flatMap(({ items }) => items)
        .at(-1);

    const planId = await world.pending('app');
    await expect.poll(item).toMatchObject({ ...object, standing: 'waiting', planId });
    expect((await own.call('getSession')).user).toBe(names[0]);
    expect(await own.call('getOpenApi')).toEqual(JSON.parse(JSON.stringify(openApiDocument())));
    const [listed, explained, shown] = await Promise.all(
      [['get'], ['explain', 'app'], ['show', 'plan', 'app']].map((words) => world.json(...words)),
    );
    expect(withoutPlanTime(await own.call('listTerraforms'))).toEqual(withoutPlanTime(listed));
    expect(withoutPlanTime((await own.call('getTerraform')).status)).toEqual(withoutPlanTime(listed.items[0].status));
    const verdicts = { guardrails: [{ name: 'always', action: 'warn' }], approvals: { required: 3, by: [] } };
    expect([explained, shown]).toMatchObject([verdicts, verdicts]);
    expect(await own.call('getOverview')).toMatchObject({
      waitingPlan: planId,
      explanation: { ...explained, next: [expect.stringContaining('show plan app'), expect.stringContaining(planId)] },
      can: { approve: true, edit: true, readPlans: true },
    });
    const plan = await own.call('getPlan');
    expect(plan).toMatchObject({ id: planId, state: 'pending', approvable: true, ...verdicts });
    expect(plan.changes[0]).toMatchObject({ address: 'terraform_data.greeting', action: 'create' });
    expect(await own.call('getPlanText')).toBe(shown.text);

    // The command line's approver and the holder of the first token are one person.
    expect((await world.cli('approve', 'app', planId)).stdout).toContain('2 more people');
    const approval = { body: { planId } };
    expect(await own.call('approve', approval)).toEqual({
      approvedBy: names[0],
      approvals: { required: 3, by: [names[0]] },
      uncounted: `${names[0]} had approved this plan already, and counts once.`,
    });
    const gate = world.probes.close('inside');
    await Promise.all([ann.call('approve', approval), bob.call('approve', approval)]);
    await gate.reached();
    await expect
      .poll(() =>
        logs
          .events()
          .flatMap(({ lines }) => lines)
          .join('\n'),
      )
      .toContain('greeting: Creating');
    expect((await own.call('getOverview')).running.kind).toBe('apply');
    gate.open();
    await expect.poll(item).toMatchObject({ standing: 'ready' });

    const runs = await own.call('listRuns');
    expect(runs.items).toEqual(await world.history('app'));
    expect(runs.items[0].approvedBy.split(', ').sort()).toEqual(names.toSorted());
    expect((await own.call('listOutputs')).items).toEqual([
      { name: 'greeting', sensitive: false, value: '"Hello, one!"' },
      { name: 'password', sensitive: true },
    ]);
    expect((await own.call('listResources')).items).toEqual([{ address: 'terraform_data.greeting' }]);
    expect(JSON.stringify([plan, shown.text, logs.events()])).not.toContain('hunter2');

    await declare('two', { protect: ['terraform_data.*'] });
    await expect.poll(item).toMatchObject({ standing: 'failed', reason: 'GuardrailDenied' });
    const denied = await own.call('getPlan');
    expect(denied).toMatchObject({ approvable: false, guardrails: [{ action: 'deny' }] });
    expect(await own.attempt('approve', { body: { planId: denied.id } })).toMatchObject({
      status: 409,
      body: { error: expect.stringContaining('guardrail protect') },
    });
    expect(await own.call('getRunPlan', { number: 1 })).toMatchObject({
      id: planId,
      state: 'applied',
      changes: plan.changes,
    });
    expect(await own.call('getRunPlanText', { number: 1 })).toBe(shown.text);
    expect((await own.call('getRunLogs', { number: 1 })).items).toEqual(
      (await world.json('logs', 'app', '--run', '1')).items,
    );
    expect(JSON.stringify(await own.call('getRunLogs', { number: 1 }))).toContain('greeting: Creating');
    for (const [id, values] of [
      ['getRunPlan', { number: 9 }],
      ['getRunLogs', { number: 9 }],
      ['getPullPlan', { number: 'x' }],
      ['getPlan', { name: 'other' }],
      ['suspend', { name: 'app%2Fstatus' }],
    ])
      expect((await own.attempt(id, values)).status).toBe(404);

    await declare('three');
    const next = await world.pending('app', { not: [denied.id] });
    const plans = world.probes.calls('plan');
    const { token } = await own.call('replan');
    await expect.poll(() => world.probes.calls('plan')).toBe(plans + 1);
    await expect.poll(() => own.call('getOverview')).toSatisfy(({ running, waitingPlan }) => !running && waitingPlan);
    expect((await own.call('getOverview')).replan).toMatchObject({ token, state: 'changes', planId: next });
    expect(await own.attempt('approve', { body: { planId: denied.id } })).toMatchObject({
      status: 409,
      body: { error: `That ID is stale or unknown. The waiting plan is ${next}.` },
    });
    const applying = world.probes.close('inside');
    await own.call('approve', { body: { planId: next } });
    await applying.reached();
    await own.call('cancel');
    await expect.poll(item).toMatchObject({ standing: 'failed', reason: 'Cancelled' });
    expect(names).toContain((await own.call('listRuns')).items[0].cancelledBy);
    applying.open();
    expect((await own.call('listAudit')).items).toMatchObject([{ cancelledAt: expect.any(String) }, { planId }]);
    expect((await own.call('getRecovery')).snapshots).not.toEqual([]);
    expect([await own.call('listSets'), await own.call('listChecks')]).toEqual([
      { items: [] },
      { items: [], withheld: [] },
    ]);
    expect(await own.call('listRollouts')).toEqual({ waiting: [], begun: [], withheld: [] });
    for (const [id, body] of [
      ['clear'],
      ['unlock', { lockId: 'none' }],
      ['acceptState', { id: 'none' }],
      ['approveRollout'],
    ])
      expect((await own.attempt(id, { body })).status, id).toBe(409);
    await own.call('suspend');
    await expect.poll(item).toMatchObject({ standing: 'suspended' });
    await own.call('resume');
    await expect.poll(() => item().standing).not.toBe('suspended');
    expect(world.probes.effects()).toEqual(['made', 'made']);
    expect(Object.keys(operations).filter((id) => !own.answered.has(id))).toEqual(testedInBrowser);
    for (const token of Object.values(people)) expect(world.printed()).not.toContain(token);
  });
});
