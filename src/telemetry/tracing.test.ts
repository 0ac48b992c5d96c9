import { afterEach, expect, test, vi } from 'vitest';
import { startCollector } from '../../test/support/servers/collector.ts';
import { jobTrace } from './job-trace.ts';
import { traceSettings } from './settings.ts';
import { startTracing } from './tracing.ts';

afterEach(() => vi.unstubAllEnvs());

const at = Date.UTC(2026, 0, 1);
const ended = (id, kind, type, { uid = 'uid', claim = {}, result = {} } = {}) => ({
  type: 'job-ended',
  object: { namespace: 'team', name: 'app', uid },
  claim: { id, kind, cause: { kind: 'drift' }, stamp: { revision: 'main' }, startedAt: at, ...claim },
  ledger: { run: { number: 7, jobs: ['first', 'apply'], plan: { id: 'plan-main-1' } } },
  result: { outcome: { type }, timings: { plan: 5 }, finishedAt: at + 100, ...result },
});

const endpoint = { OTEL_EXPORTER_OTLP_ENDPOINT: 'https://collector.example' };
test.for([
  [{}, 'off'],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: ' ', OTEL_SERVICE_NAME: 'a' }, 'off'],
  [{ ...endpoint, OTEL_SDK_DISABLED: 'TRUE' }, 'off'],
  [{ ...endpoint, OTEL_TRACES_EXPORTER: 'none' }, 'off'],
  [{ ...endpoint, OTEL_SDK_DISABLED: 'false', OTEL_TRACES_EXPORTER: 'console, otlp' }, 'on'],
  [{ ...endpoint, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, 'unusable'],
  [{ ...endpoint, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc', OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/json' }, 'on'],
  [{ ...endpoint, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'collector:4318' }, 'unusable'],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://' }, 'unusable'],
])('with %j, tracing is %s', ([env, type]) => {
  expect(traceSettings(env).type).toBe(type);
});

test("a run's trace holds its plans and applies, and no check, preview or order", () => {
  const { traceId } = jobTrace(ended('first', 'plan', 'changes'));
  const joins = (...job) => jobTrace(ended(...job)).traceId === traceId;
  expect([joins('apply', 'apply', 'failed'), joins('remade', 'plan', 'changes')]).toEqual([true, true]);
  expect([joins('check', 'plan', 'same-plan'), joins('order', 'state', 'obeyed')]).toEqual([false, false]);

  const preview = jobTrace(ended('pull', 'plan', 'previewed', { claim: { preview: { pull: 3 } } }));
  expect(preview.traceId).not.toBe(traceId);
  expect(preview.job).toMatchObject({
    name: 'preview job',
    attributes: { 'nigari.pull_request': 3, 'nigari.plan.id': undefined, 'nigari.cause': undefined },
  });
});

test('a result without a timeline gives the span of the job alone', () => {
  const trace = jobTrace(ended('first', 'plan', 'changes'));
  expect(trace).toMatchObject({ job: { startedAt: at, finishedAt: at + 100 }, steps: [] });
});

test('a runner whose clock is behind gives no span that ends before it starts', () => {
  const result = { timeline: { startedAt: at - 500, phases: [] }, finishedAt: at - 400 };
  const { job, steps } = jobTrace(ended('first', 'plan', 'changes', { result }));
  expect([job, ...steps].map((span) => span.finishedAt - span.startedAt)).toEqual([100, 0]);
});

async function traced(env, events) {
  const collector = await startCollector();
  for (const [name, value] of Object.entries({ ...collector.env, ...env })) vi.stubEnv(name, value);
  const warnings = [];
  const tracing = await startTracing((message) => warnings.push(message));
  for (const event of events) tracing.onEvent(event);
  await tracing.stop();
  return { spans: collector.spans, warnings };
}

test('a sampler keeps or drops a plan and its apply together', async () => {
  const events = Array.from({ length: 40 }, (_, index) => ({ uid: `uid-${index}` })).flatMap((object) => [
    ended('first', 'plan', 'changes', object),
    ended('apply', 'apply', 'applied', object),
  ]);
  const { spans } = await traced(
    { OTEL_TRACES_SAMPLER: 'parentbased_traceidratio', OTEL_TRACES_SAMPLER_ARG: '0.5' },
    events,
  );
  const tracesOf = (name) => spans.filter((span) => span.name === name).map(({ traceId }) => traceId);
  expect(tracesOf('apply job')).toEqual(tracesOf('plan job'));
  expect(tracesOf('plan job').length).toBeGreaterThan(5);
  expect(tracesOf('plan job').length).toBeLessThan(35);
});

test('a malformed result costs one warning, and a failure is marked as an error', async () => {
  const malformed = ended('a', 'plan', 'changes', { result: { timeline: {} } });
  const { spans, warnings } = await traced({}, [malformed, malformed, ended('b', 'plan', 'failed')]);
  expect(warnings).toHaveLength(1);
  expect(spans).toMatchObject([{ name: 'plan job', status: { code: 2 } }]);
});
