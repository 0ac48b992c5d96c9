import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { inBothHomes, inBothHomesSwapped, inOneHome } from '../support/worlds/homes.ts';
import { configMap, greeting, secret, terraform, vars } from '../support/worlds/manifests.ts';
import { readyOf, withoutPlanTime } from '../support/worlds/world.ts';

const keepers = `
resource "random_id" "server" {
  byte_length = 4
  keepers     = { subject = var.subject }
}`;

const from = (kind) => ({ varsFrom: [{ kind, name: 'values' }] });
const ways = {
  'spec.vars': { spec: (subject) => ({ vars: vars({ subject }) }) },
  'a Secret': { spec: () => from('Secret'), data: (subject) => secret('values', { subject }), hidden: true },
  'a ConfigMap': { spec: () => from('ConfigMap'), data: (subject) => configMap('values', { subject }) },
  'spec.vars, with a tag as the source': { spec: (subject) => ({ vars: vars({ subject }) }), tag: 'v1.0.0' },
  'spec.vars, with random_id keepers': { spec: (subject) => ({ vars: vars({ subject }) }), extra: keepers },
};

const changedVariables = (names) => (newWorld) => {
  test.each(names)('a variable from %s changes: a new plan, never drift', async (name) => {
    const way = ways[name];
    const world = await newWorld();
    const commit = await world.commit({ 'app/main.tf': greeting() + (way.extra ?? '') });
    if (way.tag) {
      world.repo.git('tag', way.tag);
      await world.source({ ref: { tag: way.tag } });
    }
    const declare = (subject, spec = {}) =>
      world.declare(...(way.data ? [way.data(subject)] : []), terraform('app', { ...way.spec(subject), ...spec }));
    await declare('World');
    await world.up();

    const first = await world.pending('app');
    expect(first).toMatch(new RegExp(`^plan-${way.tag ?? 'main'}-[0-9a-f]{16}$`));
    expect(readyOf(await world.get('app'))).toMatchObject({
      status: 'Unknown',
      message: `Plan generated: set approvePlan: "${first}" to approve this plan.`,
    });
    await declare('World', { approvePlan: first });
    const applied = await world.applied('app', first);
    expect(applied.status.lastAppliedRevision).toBe(`${way.tag ?? 'main'}@sha1:${commit}`);

    await declare('new-world', { approvePlan: first });
    const second = await world.pending('app', { not: [first] });
    const { status } = await world.get('app');
    expect(readyOf({ status }).message).toMatch(new RegExp(`"${second}".*stale or unknown`));
    const { text } = await world.json('show', 'plan', 'app');
    expect(text).toContain(
      way.hidden
        ? '"Hello, (sensitive value)!" -> "Hello, (sensitive value)!"'
        : '"Hello, World!" -> "Hello, new-world!"',
    );
    expect((await world.json('explain', 'app')).changed).toEqual(['variable subject']);

    const checked = await world.reconcile('app');
    expect(withoutPlanTime({ ...checked.status, lastHandledReconcileAt: undefined })).toEqual(withoutPlanTime(status));
    const refused = await world.cli('approve', 'app', first);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining(second) });
    expect(world.probes.calls('apply')).toBe(1);

    await world.approve('app', second);
    const done = await world.applied('app', second);
    expect(done.status.lastDriftDetectedAt).toBeUndefined();
    expect((await world.state('app')).outputs.greeting.value).toBe('Hello, new-world!');
    expect(await world.history('app')).toMatchObject([
      { result: 'applied', planId: second, approvedVia: 'command', cause: { kind: 'inputs' } },
      { result: 'applied', planId: first, approvedVia: 'spec', cause: { kind: 'first' } },
    ]);
  });
};
inBothHomes('changed variables', changedVariables(['spec.vars', 'a Secret']));
inBothHomesSwapped('changed variables', changedVariables(['a ConfigMap']));
inOneHome(
  'changed variables',
  changedVariables(['spec.vars, with a tag as the source', 'spec.vars, with random_id keepers']),
);

inBothHomes('manual approval', (newWorld) => {
  test('going A, B, A, B needs a new approval each time', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': greeting() });
    await world.up();
    const ids = [];
    for (const subject of ['A', 'B', 'A', 'B']) {
      // From the third round on, the spec holds the ID that approved this same change before.
      await world.declare(terraform('app', { vars: vars({ subject }), approvePlan: ids.at(-2) }));
      ids.push(await world.pending('app', { not: ids }));
      await world.approve('app', ids.at(-1));
      await world.applied('app', ids.at(-1));
    }
    expect(world.probes.calls('apply')).toBe(4);
  });

  const wholeSource = 'output "file" {\n  value = fileexists("${path.module}/${title(var.subject)}")\n}\n';
  test.each([
    ['its own files count', ''],
    ['the whole source counts', wholeSource],
  ])("the commit that carries the approval, in the module's folder, gets it applied when %s", async (_, extra) => {
    const world = await newWorld();
    const manifest = (spec) => ({ 'app/nigari.yaml': stringify(terraform('app', spec)) });
    const planned = await world.commit({ 'app/main.tf': greeting() + extra, ...manifest({}) });
    await world.declare(terraform('app'));
    await world.up();
    const id = await world.pending('app');

    const approving = await world.commit(manifest({ approvePlan: id }));
    expect((await world.json('replan', 'app')).planId).toBe(id);
    await world.declare(terraform('app', { approvePlan: id }));
    const { status } = await world.applied('app', id);
    expect(status).toMatchObject({
      lastAppliedRevision: `main@sha1:${planned}`,
      lastAttemptedRevision: `main@sha1:${approving}`,
    });
    expect(readyOf(await world.reconcile('app')).reason).toBe('NoDrift');
    expect(await world.history('app')).toHaveLength(1);
  });

  test("upstream's ID approves the first plan of its revision, once", async () => {
    const world = await newWorld();
    const commit = await world.commit({ 'app/main.tf': greeting() });
    const approvePlan = `plan-main-${commit.slice(0, 10)}`;
    await world.declare(terraform('app', { approvePlan }));
    await world.up();
    await world.applied('app');
    await world.declare(terraform('app', { approvePlan, vars: vars({ subject: 'other' }) }));
    await world.pending('app');
    expect(readyOf(await world.reconcile('app')).message).toContain('stale or unknown');
    expect(world.probes.calls('apply')).toBe(1);
  });

  test('a stored plan that is lost is made again under its ID', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': greeting() });
    await world.declare(terraform('app'));
    await world.up();
    const id = await world.pending('app');
    await world.dropPlan('app');
    await expect.poll(() => world.probes.calls('plan')).toBe(2);
    expect(await world.pending('app')).toBe(id);
    await world.approve('app', id);
    await world.applied('app', id);
  });
});

inOneHome('approval settings', (newWorld) => {
  test('planOnly never applies; force applies without approval; destroy needs one; suspend starts nothing', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': greeting() });
    await world.declare(terraform('app', { planOnly: true, force: true, approvePlan: 'auto' }));
    await world.up();
    const id = await world.pending('app');
    expect(readyOf(await world.get('app')).message).toBe('Plan generated: This object is in the plan only mode.');
    expect((await world.cli('approve', 'app', id)).code).toBe(1);

    await world.declare(terraform('app', { force: true }));
    await world.applied('app', id);

    await world.declare(terraform('app', { destroy: true, suspend: true }));
    await world.until('app', 'Suspended');
    expect(await world.cli('replan', 'app')).toMatchObject({ code: 1, stderr: expect.stringContaining('suspended') });
    expect(world.probes.calls('plan')).toBe(1);

    await world.json('resume', 'app');
    const destroy = await world.pending('app');
    expect((await world.get('app')).status.plan.isDestroyPlan).toBe(true);
    expect((await world.state('app')).resources).toHaveLength(1);
    await world.approve('app', destroy);
    await world.applied('app', destroy);
    expect((await world.state('app')).resources).toEqual([]);
  });
});
