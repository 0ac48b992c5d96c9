import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { currentBuild } from '../../scripts/build/dist.js';
import { listen } from '../support/git/servers.ts';
import { startCollector } from '../support/servers/collector.ts';
import { repoRoot } from '../support/tools.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { inBothHomesSwapped } from '../support/worlds/homes.ts';
import { greeting, secret, terraform } from '../support/worlds/manifests.ts';

inBothHomesSwapped('traces', (newWorld) => {
  test('a plan and its apply share a trace across a restart, with their phases and no secret', async () => {
    const [world, collector] = [await newWorld(), await startCollector()];
    Object.assign(world.env, collector.env, {
      OTEL_EXPORTER_OTLP_HEADERS: 'x-tenant=blue',
      OTEL_RESOURCE_ATTRIBUTES: 'deployment.environment.name=test',
    });
    const engineEnv = join(world.dir, 'engine-env');
    const commit = await world.commit({ 'app/main.tf': greeting(`env > ${engineEnv}`) });
    await world.declare(
      secret('vars', { subject: 'correct-horse-battery' }),
      terraform('app', { varsFrom: [{ kind: 'Secret', name: 'vars' }] }),
    );
    const first = await world.up();
    const id = await world.pending('app');
    expect((await first.signal('SIGTERM')).code).toBe(0);
    const second = await world.up();
    await world.approve('app', id);
    await world.applied('app', id);
    expect((await second.signal('SIGTERM')).code).toBe(0);

    const { spans, requests } = collector;
    const [plan, apply] = ['plan job', 'apply job'].map((name) => spans.find((span) => span.name === name));
    const shared = { 'nigari.name': 'app', 'nigari.plan.id': id, 'nigari.revision': `main@sha1:${commit}` };
    expect(plan.parentSpanId).toBeUndefined();
    expect(plan.attributes).toMatchObject({ ...shared, 'nigari.cause': 'first', 'nigari.outcome': 'changes' });
    expect(plan.resource).toMatchObject({ 'service.name': 'nigari', 'deployment.environment.name': 'test' });
    expect(apply).toMatchObject({ traceId: plan.traceId, parentSpanId: plan.spanId });
    expect(apply.attributes).toMatchObject({ ...shared, 'nigari.outcome': 'applied' });

    const stepsOf = (job) => spans.filter((span) => span.parentSpanId === job.spanId && span !== apply);
    expect(stepsOf(plan).map(({ name }) => name)).toEqual(['wait for runner', 'init', 'plan', 'show']);
    expect(stepsOf(apply).map(({ name }) => name)).toEqual(expect.arrayContaining(['wait for runner', 'apply']));
    const times = [plan, apply].flatMap((job) => [
      job.start,
      ...stepsOf(job).flatMap(({ start, end }) => [start, end]),
      job.end,
    ]);
    expect(times).toEqual(times.toSorted((a, b) => a - b));

    expect(requests[0]).toMatchObject({ url: '/v1/traces', headers: { 'x-tenant': 'blue' } });
    expect(requests.map(({ body }) => body).join()).not.toContain('correct-horse');
    expect(readFileSync(engineEnv, 'utf8')).toContain('TF_IN_AUTOMATION');
    expect(readFileSync(engineEnv, 'utf8')).not.toContain('OTEL_');
  });
});

async function runWith(env, module = greeting()) {
  const world = embeddedWorld();
  Object.assign(world.env, env);
  await world.commit({ 'app/main.tf': module });
  await world.declare(terraform('app'));
  return world.run();
}

test('run sends protobuf by default, with the reason of a failure but not its text', async () => {
  const { url, requests } = await startCollector();
  const env = { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${url}/own`, OTEL_SERVICE_NAME: 'pipeline' };
  const { code, all } = await runWith(env, 'output "a" { value = var.undeclared }');
  expect([code, all]).toEqual([1, expect.stringContaining('undeclared')]);
  expect(requests).toMatchObject([{ url: '/own', headers: { 'content-type': 'application/x-protobuf' } }]);
  expect(String(requests[0].body)).toMatch(/pipeline.*TFExecPlanFailed/s);
  expect(String(requests[0].body)).not.toContain('undeclared');
});

test('a collector that never answers costs a warning, and neither the exit code nor the wait for its timeout', async () => {
  const port = await listen(createServer(() => {}));
  // Longer than the test may take.
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${port}`, OTEL_EXPORTER_OTLP_TIMEOUT: '600000' };
  const { code, stderr, stdout } = await runWith({ ...env, OTEL_BSP_EXPORT_TIMEOUT: '600000' });
  expect(code).toBe(2);
  expect(stderr).toContain('warning: Traces could not be sent');
  expect(stdout).toContain('NAME');
});

test("OpenTelemetry's code is not in the main bundle", () => {
  const built = (file) => readFileSync(join(repoRoot, 'dist', currentBuild(join(repoRoot, 'dist')), file), 'utf8');
  for (const mark of ['opentelemetry.js.api', 'OTel-OTLP-Exporter']) {
    expect(built('lib/#opentelemetry.js').includes(mark)).toBe(true);
    expect(built('nigari.bundle.js').includes(mark)).toBe(false);
  }
});
