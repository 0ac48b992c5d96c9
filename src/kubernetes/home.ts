// Puts the Kubernetes adapters together.

import { guardrailsVersion, readGuardrails } from '../manifest/guardrails-file.ts';
import type { Home } from '../reconcile/ports.ts';
import { type ClusterOptions, openCluster } from './cluster.ts';
import { createLifecycle } from './objects/lifecycle.ts';
import { createObjects } from './objects/objects.ts';
import { createSets } from './objects/sets.ts';
import { watchTerraforms } from './objects/terraforms.ts';
import { keepPlanTexts } from './plan-texts/copies.ts';
import type { ArchiveSettings, openArchive } from './records/archive.ts';
import { clusterRetention } from './records/garbage.ts';
import { createRecords } from './records/records.ts';
import { createSweeper } from './records/sweep.ts';
import { createPodLauncher, type PodOptions } from './runners/pods/launcher.ts';
import { createProcessLauncher, type ProcessOptions } from './runners/process-launcher.ts';
import { createRunners } from './runners/runners.ts';
import { createSources } from './sources.ts';
import { adopting } from './takeover/adopt.ts';
import { watchUpstreamRunners } from './takeover/runner-pods.ts';

export interface HomeOptions extends ClusterOptions, PodOptions, ProcessOptions {
  runner: 'pod' | 'process';
  sources: 'flux' | 'native';
  cacheDir: string;
  crossNamespace: boolean;
  breakTheGlass?: boolean;
  guardrailsFile?: string;
  startTimeoutMs: number;
  keepApplies?: number;
  archive?: ArchiveSettings;
  leading(): boolean;
}

const tickMs = 1000;

export async function openHome(options: HomeOptions) {
  const { runner, guardrailsFile, signal, leading, onError } = options;
  if (guardrailsFile) readGuardrails(guardrailsFile);
  let guardrails = guardrailsFile && guardrailsVersion(guardrailsFile);
  const cluster = openCluster(options);
  const leftovers = watchUpstreamRunners(cluster);
  const terraforms = watchTerraforms(cluster, options.labelSelector, options.crossNamespace, leftovers.obstacle);
  const objects = createObjects(cluster, terraforms, options);
  const stored = createRecords(cluster, terraforms, () => ({
    ...clusterRetention,
    applies: options.keepApplies ?? clusterRetention.applies,
    holdsApplies: options.archive && !archive?.isCaughtUp(),
  }));
  // A module that runs beside the controller can read its files anyway.
  const sources = createSources(cluster, objects, {
    mode: options.sources,
    cacheDir: options.cacheDir,
    trustHost: runner === 'process',
  });
  const { store } = sources.sources;
  const launcher = runner === 'pod' ? createPodLauncher(cluster, options) : createProcessLauncher(cluster, options);
  const { runners, tick } = createRunners(cluster, { launcher, store, startTimeoutMs: options.startTimeoutMs });
  const sweep = createSweeper(cluster, terraforms, stored, store);
  const copyPlanTexts = keepPlanTexts(cluster, terraforms, stored, options);
  signal.addEventListener('abort', sources.stop);
  await cluster.synced();
  const archive: ReturnType<typeof openArchive> | undefined =
    options.archive &&
    (await import('./records/archive.ts')).openArchive(cluster, terraforms, stored.runs, {
      ...options.archive,
      active: () => leading() && !signal.aborted,
    });

  function every(ms: number, work: () => Promise<void>): void {
    const timer = setTimeout(async () => {
      if (leading() && !signal.aborted) await work().catch(onError);
      if (!signal.aborted) every(ms, work);
    }, ms);
    timer.unref();
  }
  every(tickMs, tick);
  every(tickMs, copyPlanTexts);
  every(tickMs, async () => {
    if (!guardrailsFile || guardrails === guardrailsVersion(guardrailsFile)) return;
    guardrails = guardrailsVersion(guardrailsFile);
    for (const name of objects.list()) cluster.notify('Terraform', name);
  });
  every(Math.min(Math.max(options.idleMs / 2, tickMs), 300_000), () => sweep(sources.fetched()));

  const home: Home = {
    planKey: options.planKey,
    objects,
    records: adopting(cluster.api, stored.records, terraforms, leftovers),
    runners,
    sources: sources.sources,
    sets: createSets(cluster, terraforms, sources.sources, options),
    lifecycle: createLifecycle(cluster, terraforms, stored, archive?.beforeRelease),
    archive,
    subscribe: cluster.subscribe,
  };
  return { ...home, resources: terraforms.own.all };
}
