// The chart's alerts and dashboard, held against promtool and against what the controller exports.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { createMetrics } from '../../src/kubernetes/monitoring/metrics.ts';
import { chartDir } from '../support/cluster/clients.ts';
import { tempDir } from '../support/files.ts';
import { runProgram } from '../support/processes.ts';
import { debianTool, repoRoot, toolBin } from '../support/tools.ts';

const job = 'nigari-system/nigari';
const everything = { podMonitor: { enabled: true }, alerts: { enabled: true }, dashboard: { enabled: true } };

async function render(values) {
  const args = ['template', '--namespace=nigari-system', 'nigari', chartDir, '--values=-'];
  const input = JSON.stringify({ crds: { install: false }, ...values });
  const text = await runProgram(join(toolBin('kubernetes'), 'helm'), args, {}, input);
  const objects = parseAllDocuments(text).map((document) => document.toJS());
  return Object.fromEntries(objects.filter(Boolean).map((object) => [object.kind, object]));
}

/** Runs promtool on the last of the files. It rejects with promtool's complaint. */
function promtool(command, files) {
  const dir = tempDir();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), stringify(content));
  const last = join(dir, Object.keys(files).at(-1));
  return runProgram(debianTool('promtool'), [...command.split(' '), last], {});
}

/** What a controller exports once it has seen the given objects and one job. */
async function exported(objects, leading = true) {
  const resources = Object.entries(objects).map(([name, rest]) => ({ metadata: { namespace: 'team', name }, ...rest }));
  const metrics = await createMetrics({
    leading: () => leading,
    resources: () => resources,
    controller: () => ({ load: () => ({ queued: 1, running: 2, waiting: 3 }) }),
  });
  const result = { outcome: { type: 'applied' }, timings: { apply: 10 }, timeline: { startedAt: 3000, phases: [] } };
  metrics.count({ type: 'job-ended', claim: { kind: 'apply', startedAt: 1000 }, result });
  return (await metrics.render()).split('\n').filter((line) => /^\w/.test(line));
}

const waiting = { plan: { pending: 'plan-main-1' }, lastPlanAt: '1970-01-01T00:01:00Z' };
const estate = {
  unseen: {},
  waits: { status: waiting },
  'plan-only': { status: waiting, spec: { planOnly: true } },
  broken: { status: { reconciliationFailures: 4, lostResources: ['a.b', 'a.c'] }, spec: { suspend: true } },
};

let chart;
beforeAll(async () => {
  chart = await render({ monitoring: everything, tracing: { endpoint: 'http://collector:4318' } });
});
const rulesOf = ({ PrometheusRule }) => PrometheusRule.spec.groups[0].rules;

function dashboardQueries() {
  const { panels, templating } = JSON.parse(chart.ConfigMap.data['nigari.json']);
  const choices = templating.list.flatMap(({ query }) => query.match(/^label_values\((.*), \w+\)$/)?.[1] ?? []);
  const queries = [...panels.flatMap(({ targets }) => targets.map(({ expr }) => expr)), ...choices];
  return queries.map((query) => query.replaceAll('$__rate_interval', '5m'));
}

describe('metrics', () => {
  test('an object has a series only for what it has to report, and only on the leader', async () => {
    const lines = await exported(estate);
    expect(lines.filter((line) => /^nigari_terraform_(?!ready)/.test(line))).toEqual([
      'nigari_terraform_failures{namespace="team",name="broken"} 4',
      'nigari_terraform_lost_resources{namespace="team",name="broken"} 2',
      'nigari_terraform_suspended{namespace="team",name="broken"} 1',
      'nigari_terraform_pending_plan_timestamp_seconds{namespace="team",name="waits"} 60',
    ]);
    expect(lines).toEqual(expect.arrayContaining(['nigari_jobs_waiting 3', 'nigari_job_runner_wait_seconds_sum 2']));
    expect(lines).toContain('nigari_jobs_total{kind="apply",outcome="failed"} 0');
    expect((await exported(estate, false)).join()).not.toContain('nigari_terraform_');
  });

  test('alerts and dashboard name only metrics, labels and reasons that exist', async () => {
    const lines = await exported(estate);
    const statusSource = readFileSync(join(repoRoot, 'src/model/problem.ts'), 'utf8');
    for (const query of [...dashboardQueries(), ...rulesOf(chart).map(({ expr }) => expr)]) {
      const selectors = [...query.matchAll(/\b(\w+(?=\{)|nigari_\w+)(?:\{([^}]*)\})?/g)];
      expect(selectors, query).not.toEqual([]);
      for (const [, metric, matchers = ''] of selectors) {
        const sample = lines.find((line) => line.split(/[{ ]/)[0] === metric);
        expect(sample, metric).toBeDefined();
        for (const [, label, value] of matchers.matchAll(/(\w+)[=!~]+"([^"]*)"/g)) {
          if (label !== 'job') expect(sample).toContain(`${label}="`);
          if (label === 'reason') for (const reason of value.split('|')) expect(statusSource).toContain(`'${reason}'`);
        }
      }
    }
  });

  test('the manual lists every metric and alert', async () => {
    const manual = readFileSync(join(repoRoot, 'docs/monitoring.md'), 'utf8');
    const metrics = (await exported(estate)).flatMap((line) => line.match(/^nigari_\w+/) ?? []);
    const names = [
      ...metrics.map((name) => name.replace(/_(bucket|sum|count)$/, '')),
      ...rulesOf(chart).map(({ alert }) => alert),
    ];
    expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
  });
});

describe('the chart', () => {
  test('has none of it by default', async () => {
    const { PodMonitor, PrometheusRule, ConfigMap, Deployment } = await render({});
    expect([PodMonitor, PrometheusRule, ConfigMap]).toEqual([undefined, undefined, undefined]);
    expect(JSON.stringify(Deployment)).not.toContain('OTEL_');
  });

  test("scrapes the controller's pods under the alerts' job, and marks the dashboard for Grafana", () => {
    const pod = chart.Deployment.spec.template;
    const [{ env, ports }] = pod.spec.containers;
    const { selector, podMetricsEndpoints } = chart.PodMonitor.spec;
    expect(pod.metadata.labels).toMatchObject(selector.matchLabels);
    expect(podMetricsEndpoints).toMatchObject([
      { port: ports[1].name, honorLabels: true, relabelings: [{ targetLabel: 'job', replacement: job }] },
    ]);
    expect(env).toContainEqual({ name: 'OTEL_EXPORTER_OTLP_ENDPOINT', value: 'http://collector:4318' });
    expect(chart.ConfigMap.metadata.labels.grafana_dashboard).toBe('1');
  });

  test('alerts can be left out and changed', async () => {
    const overrides = { NigariDrift: { for: '4h', labels: { team: 'infra' } } };
    const alerts = { enabled: true, disabled: ['NigariNoLeader'], overrides };
    const rules = rulesOf(await render({ monitoring: { job: 'mine', alerts } }));
    expect(rules.map(({ alert }) => alert)).not.toContain('NigariNoLeader');
    expect(rules.find(({ alert }) => alert === 'NigariDrift')).toMatchObject({
      expr: expect.stringContaining('job="mine"'),
      for: '4h',
      labels: { severity: 'warning', team: 'infra' },
    });
  });

  test.for([
    [{ monitoring: { alerts: { enabled: true, disabled: ['Drift'] } } }, 'there is no alert Drift'],
    [{ monitoring: { alerts: { overrides: { NigariDrift: { for: 'long' } } } } }, 'NigariDrift'],
    [{ tracing: { endpoint: 'collector:4318' } }, 'endpoint'],
  ])('%j is refused', async ([values, message]) => {
    await expect(render(values)).rejects.toThrow(message);
  });
});

describe('promtool', () => {
  test('takes the alerts, and every query of the dashboard', async () => {
    const recorded = dashboardQueries().map((expr, index) => ({ record: `query_${index}`, expr }));
    const groups = [...chart.PrometheusRule.spec.groups, { name: 'dashboard', rules: recorded }];
    const count = recorded.length + rulesOf(chart).length;
    expect(await promtool('check rules', { 'rules.yaml': { groups } })).toContain(`SUCCESS: ${count} rules found`);
  });

  const of = (metric, labels = '', instance = 'a') => `nigari_${metric}{job="${job}",instance="${instance}",${labels}}`;
  const app = 'namespace="team",name="app"';
  const ready = (status, reason, instance?) =>
    of('terraform_ready', `${app},status="${status}",reason="${reason}"`, instance);
  const always = '1x400';
  const suspended = { [of('terraform_suspended', app)]: always };
  const planned = (values) => ({
    [ready('Unknown', 'TerraformPlannedWithChanges')]: always,
    [of('terraform_pending_plan_timestamp_seconds', app)]: values,
  });
  const dayOldAfterAnHour = `${-23 * 3600}+0x400`;

  /** Series with a sample each minute, beside a healthy leader's; then all that fires, by minute. */
  const cases = {
    'all is well': [{ [ready('True', 'NoDrift')]: always, [of('leader', '', 'b')]: '0x400' }, { 390: [] }],
    'the controller goes': [{ [of('leader')]: '1x10 stale' }, { 14: [], 17: ['ControllerDown'] }],
    'nobody leads': [{ [of('leader')]: '1x10 0x20' }, { 14: [], 17: ['NoLeader'] }],
    'errors go on': [{ [of('reconcile_errors_total')]: '0+2x30' }, { 10: [], 20: ['ReconcileErrors'] }],
    'one burst of errors': [{ [of('reconcile_errors_total')]: '0 0 50x30' }, { 20: [] }],
    'a backlog stays': [{ [of('jobs_waiting')]: '5x40' }, { 25: [], 35: ['JobsBacklog'] }],
    'a backlog clears': [{ [of('jobs_waiting')]: '5x20 0 5x20' }, { 35: [] }],
    'resources are lost': [
      { [ready('False', 'ResourceLost')]: always, [of('terraform_lost_resources', app)]: always, ...suspended },
      { 2: ['ResourcesLost'], 60: ['ResourcesLost'] },
    ],
    'state is not saved': [{ [ready('False', 'StateNotSaved')]: always }, { 3: [], 60: ['StateNotSaved'] }],
    'state has changed': [{ [ready('False', 'StateChanged')]: always }, { 60: ['StateChanged'] }],
    'a plan fails under two leaders': [
      { [ready('False', 'TFExecPlanFailed')]: '1x19 stale', [ready('False', 'TFExecPlanFailed', 'b')]: '_x20 1x40' },
      { 25: [], 35: ['ObjectFailing'] },
    ],
    'an apply fails again and again': [
      {
        [ready('False', 'TFExecApplyFailed')]: '1x14 stale _x9 1x20',
        [ready('Unknown', 'Progressing')]: '_x15 1x9 stale',
        [of('terraform_failures', app)]: always,
      },
      { 35: ['ObjectFailing'] },
    ],
    'a long first apply': [{ [ready('Unknown', 'Progressing')]: always }, { 120: [] }],
    'a suspended object has failed': [{ [ready('False', 'TFExecPlanFailed')]: always, ...suspended }, { 60: [] }],
    'drift stays': [{ [ready('False', 'DriftDetected')]: always }, { 55: [], 65: ['Drift'] }],
    'a plan waits': [planned(dayOldAfterAnHour), { 55: [], 70: ['PlanWaiting'] }],
    'a suspended plan waits': [{ ...planned(dayOldAfterAnHour), ...suspended }, { 70: [] }],
    'a dependency is not ready': [
      { [ready('False', 'DependencyNotReady')]: always },
      { 300: [], 370: ['DependencyWaiting'] },
    ],
  };

  test.for(Object.keys(cases))('%s', async (name) => {
    const [series, firing] = cases[name];
    const input = { [of('leader')]: always, ...series };
    const checks = Object.entries(firing).map(([minute, alerts]) => ({
      expr: `count by (alertname) (ALERTS{alertstate="firing", job="${job}"})`,
      eval_time: `${minute}m`,
      exp_samples: alerts.map((alert) => ({ labels: `{alertname="Nigari${alert}"}`, value: 1 })),
    }));
    const input_series = Object.entries(input).map(([series, values]) => ({ series, values }));
    const suite = { rule_files: ['rules.yaml'], tests: [{ interval: '1m', input_series, promql_expr_test: checks }] };
    const files = { 'rules.yaml': chart.PrometheusRule.spec, 'test.yaml': suite };
    expect(await promtool('test rules', files)).toContain('SUCCESS');
  });
});
