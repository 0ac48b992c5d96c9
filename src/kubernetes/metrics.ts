import { readyOf } from '../model/status.ts';
import type { Controller, ControllerEvent } from '../reconcile/controller.ts';
import type { Objects } from '../reconcile/ports.ts';

interface Readings {
  leading(): boolean;
  objects(): Objects | undefined;
  controller(): Controller | undefined;
}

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
  new Gauge({
    name: 'nigari_terraform_ready',
    help: "Always 1, with each object's Ready condition as labels.",
    labelNames: ['namespace', 'name', 'status', 'reason'],
    registers,
    collect() {
      this.reset();
      const objects = readings.leading() ? readings.objects() : undefined;
      for (const name of objects?.list() ?? []) {
        const { status = 'Unknown', reason = 'Progressing' } = readyOf(objects?.status(name)) ?? {};
        this.set({ ...name, status, reason }, 1);
      }
    },
  });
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

  return {
    contentType: registry.contentType,
    render: () => registry.metrics(),
    count(event: ControllerEvent): void {
      if (event.type === 'error') errors.inc();
      if (event.type !== 'job-ended') return;
      jobs.inc({ kind: event.claim.kind, outcome: event.result.outcome.type });
      for (const [phase, ms] of Object.entries(event.result.timings)) phases.observe({ phase }, ms / 1000);
    },
  };
}
