import { resolve } from 'node:path';
import { Option } from 'commander';
import type { CommandWriter } from '../../../client/client.ts';
import { runController } from '../../../kubernetes/controller.ts';
import type { OidcSettings } from '../../../server/auth/oidc.ts';
import type { Address } from '../../../server/listen.ts';
import { UserError } from '../../../support/errors.ts';
import { keepHeapSmall } from '../../../support/process/heap.ts';
import { clusterApi } from '../../connection/connect.ts';
import { engineChoice } from '../../connection/embedded.ts';
import { defaultDataFolder, type GlobalOptions } from '../../options.ts';
import { commandFor } from '../../output/hints.ts';
import { stopRequested } from '../../signals.ts';
import { ignoredFlags } from './ignored-flags.ts';

interface Options extends GlobalOptions {
  runner: 'pod' | 'process';
  runnerImage: string;
  runnerImagePullPolicy: string;
  runnerImagePullSecret?: string[];
  runnerResources?: object;
  runnerSecurityContext?: object;
  runnerPodSecurityContext?: object;
  runnerProviderCache?: object;
  runnerDisruptionBudget?: boolean;
  runnerIdle: number;
  runnerMaxAge: number;
  runnerCreationTimeout: number;
  sources: 'flux' | 'native';
  concurrency: number;
  concurrent?: number;
  watchAllNamespaces?: boolean;
  healthAddr?: Address;
  watchLabelSelector?: string;
  allowCrossNamespaceRefs?: boolean;
  allowBreakTheGlass?: boolean;
  listen?: Address;
  metricsAddr?: Address;
  eventsAddr?: string;
  externalUrl?: string;
  allowedHost?: string[];
  oidcIssuer?: string;
  oidcClientId?: string;
  oidcScope?: string[];
  guardrails?: string;
  archive?: string;
  keepApplies?: number;
  branchPlannerConfig?: string;
  leaderElectionLeaseDuration: number;
  logLevel: string;
}

function oidcOf({ oidcIssuer: issuer, oidcClientId: clientId, oidcScope }: Options): OidcSettings | undefined {
  if (!issuer && !clientId) return undefined;
  if (!issuer || !clientId) throw new UserError('--oidc-issuer and --oidc-client-id go together.');
  if (!issuer.startsWith('https://') || !URL.canParse(issuer)) throw new UserError('--oidc-issuer takes an https URL.');
  const clientSecret = process.env.NIGARI_OIDC_CLIENT_SECRET;
  return { issuer, clientId, clientSecret, scopes: oidcScope ?? ['email', 'profile'] };
}

/** Commands that the console suggests run with the reader's own kubeconfig, so they name none. */
const command: CommandWriter = (...words) =>
  commandFor({ kube: true, data: defaultDataFolder, output: 'text' }, ...words);

export async function controller(options: Options): Promise<void> {
  keepHeapSmall();
  const stop = stopRequested();
  const { runner, sources, logLevel } = options;
  const oidc = oidcOf(options);
  const api = await clusterApi(options);
  const ownNamespace = process.env.RUNTIME_NAMESPACE || api.connection.namespace;
  const settings = {
    namespace: options.namespace ?? (options.watchAllNamespaces === false ? ownNamespace : undefined),
    runner,
    sources,
    concurrency: options.concurrent ?? options.concurrency,
    listen: options.listen ?? options.healthAddr,
    logLevel,
    api,
    ignoredFlags: ignoredFlags.map((flag) => `--${flag}`).filter((flag) => new Option(flag).attributeName() in options),
    script: new URL('./nigari.js', import.meta.url),
    engine: engineChoice(options),
    image: options.runnerImage,
    imagePullPolicy: options.runnerImagePullPolicy,
    imagePullSecrets: options.runnerImagePullSecret,
    resources: options.runnerResources,
    securityContext: options.runnerSecurityContext,
    podSecurityContext: options.runnerPodSecurityContext,
    providerCache: options.runnerProviderCache,
    disruptionBudget: options.runnerDisruptionBudget,
    idleMs: options.runnerIdle,
    maxAgeMs: options.runnerMaxAge,
    startTimeoutMs: options.runnerCreationTimeout,
    labelSelector: options.watchLabelSelector,
    breakTheGlass: options.allowBreakTheGlass,
    crossNamespace: Boolean(options.allowCrossNamespaceRefs),
    metrics: options.metricsAddr,
    eventsAddress: options.eventsAddr,
    externalUrl: options.externalUrl,
    allowedHosts: options.allowedHost,
    oidc,
    command,
    guardrailsFile: options.guardrails && resolve(options.guardrails),
    archive: options.archive,
    keepApplies: options.keepApplies,
    branchPlannerConfig: options.branchPlannerConfig,
    leaseMs: Math.max(options.leaderElectionLeaseDuration, 1000),
  };
  await runController(settings, stop);
}
