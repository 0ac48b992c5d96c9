// `nigari controller`: the core in its Kubernetes home, with what an operator expects around it.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Hono } from 'hono';
import { type AppOptions, createApp } from '../app/app.ts';
import type { ServerSettings } from '../app/server.ts';
import type { CommandWriter } from '../client/client.ts';
import { continuous } from '../plan/facts.ts';
import { configPlaces } from '../pull-requests/settings/config.ts';
import type { Env } from '../server/http.ts';
import { type Address, listen } from '../server/listen.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import { type Api, isStatus, pathOf, persistently } from './api/api.ts';
import { kinds } from './api/kinds.ts';
import { startElection } from './api/leader.ts';
import { clusterConsole } from './console/console.ts';
import { type HomeOptions, openHome } from './home.ts';
import { createEvents } from './monitoring/events.ts';
import { createLogger, logEvent } from './monitoring/log.ts';
import { createMetrics } from './monitoring/metrics.ts';
import { loadPlanKey } from './records/records.ts';
import { servedCrdWarning } from './takeover/installation/crd.ts';
import { watchUpstreamLease } from './takeover/lease.ts';

export interface ControllerSettings
  extends Omit<HomeOptions, 'planKey' | 'shard' | 'signal' | 'onError' | 'leading' | 'cacheDir' | 'archive'>,
    Pick<AppOptions, 'externalUrl'>,
    Pick<ServerSettings, 'allowedHosts' | 'oidc'> {
  concurrency: number;
  leaseMs: number;
  logLevel: string;
  listen?: Address;
  metrics?: Address;
  eventsAddress?: string;
  archive?: string;
  command: CommandWriter;
  branchPlannerConfig?: string;
  /** Flags of tofu-controller that were given, and mean nothing here. */
  ignoredFlags: string[];
}

/** Runs until `stop` resolves. Jobs are left running: their runners record them, and the next leader reads that. */
export async function runController(settings: ControllerSettings, stop: Promise<void>): Promise<void> {
  const { api, namespace, labelSelector } = settings;
  const log = await createLogger(settings.logLevel);
  const onError = (error: unknown) => log.error(messageOf(error));
  let home: Awaited<ReturnType<typeof openHome>> | undefined;
  let election: ReturnType<typeof startElection> | undefined;
  let obstacle: () => string | undefined = () => undefined;
  const leading = () => Boolean(election?.leading()) && !obstacle();
  if (settings.ignoredFlags.length) log.warn(`These flags have no effect: ${settings.ignoredFlags.join(', ')}`);

  const app = await createApp({
    externalUrl: settings.externalUrl,
    onError: (message) => log.error(message),
    onWarning: (message) => log.warn(message),
  });
  const metrics = await createMetrics({
    leading,
    resources: () => home?.resources() ?? [],
    controller: app.controller,
  });
  const announce = createEvents(api, settings.eventsAddress, onError);
  app.onEvent((event) => {
    metrics.count(event);
    logEvent(log, event);
    if (event.type === 'status') announce(event);
  });

  const stopping = new AbortController();
  const ownNamespace = process.env.RUNTIME_NAMESPACE || api.connection.namespace;
  const consoleHome = clusterConsole({
    ...settings,
    ownNamespace,
    planKey: () => home?.planKey,
    signal: stopping.signal,
    onError,
  });
  const { allowedHosts, oidc } = settings;
  const metricsRoute = new Hono<Env>().get('/metrics', async (c) =>
    c.body(await metrics.render(), 200, { 'content-type': metrics.contentType }),
  );
  const servers = await Promise.all([
    settings.listen && app.listen(settings.listen, { consoleHome, allowedHosts, oidc, obstacle: () => obstacle() }),
    settings.metrics && listen(settings.metrics, metricsRoute),
  ]);
  const cacheDir = mkdtempSync(join(tmpdir(), 'nigari-controller-'));
  async function start(): Promise<void> {
    await requireCrds(api, namespace, labelSelector);
    void servedCrdWarning(api).then((warning) => warning && log.warn(warning), onError);
    obstacle = await watchUpstreamLease(api, {
      namespaces: [namespace, ownNamespace],
      signal: stopping.signal,
      onError,
      onChange(reason) {
        if (reason) return log.warn(reason);
        log.info('tofu-controller has let go of its lease');
        app.sweep();
      },
    });
    const planKey = await loadPlanKey(api, ownNamespace);
    const shard = namespace || labelSelector ? sha256(`${namespace ?? ''}/${labelSelector ?? ''}`).slice(0, 12) : 'all';
    const archive = settings.archive
      ? {
          location: settings.archive,
          namespace: ownNamespace,
          onProblem: (message: string) => log.error(message),
          onRecovery: (message: string) => log.info(message),
        }
      : undefined;
    home = await openHome({
      ...settings,
      archive,
      planKey,
      shard,
      cacheDir,
      leading,
      onError,
      signal: stopping.signal,
    });
    app.start(home, {
      concurrency: settings.concurrency,
      demandFor: () => continuous,
      onReport({ namespace, name }, { errors }) {
        for (const message of errors) log.error({ namespace, set: name }, message);
      },
    });
    await app.planPullRequests({
      configPlaces: configPlaces(settings.branchPlannerConfig, [ownNamespace, namespace, 'flux-system']),
      shard: shard === 'all' ? undefined : shard,
      covers: () => true,
    });
    const ports = servers.map((server) => server?.port);
    log.info(
      { runner: settings.runner, sources: settings.sources, shard, port: ports[0], metricsPort: ports[1] },
      'Ready',
    );
    election = startElection(api, {
      lease: { namespace: ownNamespace, name: shard === 'all' ? 'nigari' : `nigari-${shard}` },
      durationMs: settings.leaseMs,
      onError,
      onChange(isLeader) {
        log.info(isLeader ? 'Leading' : 'Standing by');
        if (isLeader) app.sweep();
      },
    });
    await stop;
  }

  try {
    await Promise.race([start(), stop]);
    log.info('Stopping');
    await app.stop([]);
    await election?.stop();
  } finally {
    stopping.abort();
    for (const server of servers) server?.close();
    rmSync(cacheDir, { recursive: true, force: true, maxRetries: 3 });
    await app.close();
  }
}

/** A missing CRD is an error at once. An unreachable API server is waited for. */
async function requireCrds(api: Api, namespace: string | undefined, labelSelector: string | undefined): Promise<void> {
  for (const kind of [kinds.Terraform, kinds.TerraformRun]) {
    try {
      await persistently(
        () => api.send('GET', pathOf(kind, { namespace }), { query: { limit: '1', labelSelector } }),
        30_000,
      );
    } catch (error) {
      throw isStatus(error, 404)
        ? new UserError(`The ${kind.kind} CRD is not installed. Run: nigari crds | kubectl apply -f -`)
        : error;
    }
  }
}
