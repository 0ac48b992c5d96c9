import type { Terraform } from '../../model/objects.ts';
import { readyOf, type Status } from '../../model/status.ts';
import { neverApplies } from '../../plan/approval/approval.ts';
import type { Controller, ControllerEvent } from '../../reconcile/controller.ts';
import { type TerraformResource, toTerraform } from '../objects/resource.ts';

interface Readings {
  leading(): boolean;
  resources(): TerraformResource[];
  controller(): Controller | undefined;
}

/** An object with nothing to report has no series, which keeps a large, quiet estate cheap to store. */
const objectReadings: [name: string, help: string, read: (status: Status, object: Terraform) => number | undefined][] =
  [
    ['nigari_terraform_failures', 'Failures in a row.', (status) => status.reconciliationFailures],
    [
      'nigari_terraform_lost_resources',
      'Resources that may exist although state does not hold them.',
      (status) => status.lostResources?.length,
    ],
    [
      'nigari_terraform_suspended',
      'Always 1, for each suspended object.',
      (_, { spec }) => Number(spec.suspend === true),
    ],
    [
      'nigari_terraform_pending_plan_timestamp_seconds',
      'When the plan that waits to be applied was made.',
      ({ plan, lastPlanAt }, { spec }) =>
        plan?.pending && lastPlanAt && !neverApplies(spec) ? Date.parse(lastPlanAt) / 1000 : undefined,
    ],
  ];

/** These start at zero: Prometheus sees no increase in a series' first sample, and applies are rare. */
const usualOutcomes = { plan: ['changes', 'no-changes', 'failed'], apply: ['applied', 'failed'] };
const usualPhases = ['init', 'plan', 'show', 'snapshot', 'apply', 'outputs'];

export async function createMetrics(readings: Readings) {
  const { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } = await import('prom-client');
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 1000 });

  const gauge = (name: string, help: string, read: () => number) =>
    new Gauge({
      name,
      help,
      registers,
      collect() {
        this.set(read());
      },
    });
  gauge('nigari_leader', 'Whether this controller is the leader.', () => Number(readings.leading()));
  gauge('nigari_queue_depth', 'Objects waiting to be looked at.', () => readings.controller()?.load().queued ?? 0);
  gauge('nigari_jobs_running', 'Plans and applies under way.', () => readings.controller()?.load().running ?? 0);
  gauge('nigari_jobs_waiting', 'Jobs waiting for a slot.', () => readings.controller()?.load().waiting ?? 0);

  const ready = new Gauge({
    name: 'nigari_terraform_ready',
    help: "Always 1, with each object's Ready condition as labels.",
    labelNames: ['namespace', 'name', 'status', 'reason'],
    registers,
  });
  const objectGauges = objectReadings.map(([name, help, read]) => ({
    read,
    series: new Gauge({ name, help, labelNames: ['namespace', 'name'], registers }),
  }));

  /** Only the leader reports series for objects, so that replicas do not count them twice. */
  function readObjects(): void {
    ready.reset();
    for (const { series } of objectGauges) series.reset();
    for (const resource of readings.leading() ? readings.resources() : []) {
      const object = toTerraform(resource);
      const { namespace, name } = object;
      const { status = 'Unknown', reason = 'Progressing' } = readyOf(resource.status) ?? {};
      ready.set({ namespace, name, status, reason }, 1);
      for (const { read, series } of objectGauges) {
        const value = resource.status && read(resource.status, object);
        if (value) series.set({ namespace, name }, value);
      }
    }
  }

  const jobs = new Counter({
    name: 'nigari_jobs_total',
    help: 'Jobs that have ended.',
    labelNames: ['kind', 'outcome'],
    registers,
  });
  const errors = new Counter({
    name: 'nigari_reconcile_errors_total',
    help: 'Reconciles that the API server did not let finish.',
    registers,
  });
  const phases = new Histogram({
    name: 'nigari_job_phase_seconds',
    help: 'Time in each phase of a job.',
    labelNames: ['phase'],
    buckets: [0.1, 0.5, 1, 5, 15, 60, 300, 1800],
    registers,
  });
  const waits = new Histogram({
    name: 'nigari_job_runner_wait_seconds',
    help: 'Time from handing a job out until a runner takes it up.',
    buckets: [0.05, 0.25, 1, 5, 15, 60, 300],
    registers,
  });
  for (const [kind, outcomes] of Object.entries(usualOutcomes))
    for (const outcome of outcomes) jobs.inc({ kind, outcome }, 0);
  for (const phase of usualPhases) phases.zero({ phase });

  return {
    contentType: registry.contentType,
    render(): Promise<string> {
      readObjects();
      return registry.metrics();
    },
    count(event: ControllerEvent): void {
      if (event.type === 'error') errors.inc();
      if (event.type !== 'job-ended') return;
      jobs.inc({ kind: event.claim.kind, outcome: event.result.outcome.type });
      for (const [phase, ms] of Object.entries(event.result.timings)) phases.observe({ phase }, ms / 1000);
      const { timeline } = event.result;
      if (timeline) waits.observe(Math.max(timeline.startedAt - event.claim.startedAt, 0) / 1000);
    },
  };
}
