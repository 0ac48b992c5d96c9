// The commands that run and manage a cluster's controller.
import { type Command, Option } from 'commander';
import manifest from '../../../../package.json' with { type: 'json' };
import { address, boolean, collect, count, duration } from '../../option-values.ts';
import { action } from '../action.ts';
import { guardrailsOption, logLevels, recording, serving } from '../shared-options.ts';
import { ignoredFlags } from './ignored-flags.ts';
import { claimSpec, containerSecurity, podSecurity, resources, secretNames } from './runner-options.ts';

/** The default of `--keep-applies` on a cluster, for the help. */
const keptApplies = 20;

export function addClusterCommands(program: Command): void {
  const command = (usage: string, description: string) => program.command(usage).description(description);
  const wait = (flags: string, description: string, byDefault: string) =>
    new Option(flags, description).argParser(duration).default(duration(byDefault), byDefault);
  const sources = () =>
    new Option('--sources <mode>', "use Flux's artifacts, or fetch sources natively")
      .choices(['flux', 'native'])
      .default('flux');

  const controller = serving(
    command('controller', "reconcile a cluster's Terraform objects; with -n, those of one namespace"),
  )
    .addOption(
      new Option('--runner <kind>', 'run engines in pods, or beside the controller')
        .choices(['pod', 'process'])
        .default('pod'),
    )
    .option('--runner-image <image>', 'the image of runner pods', `nigari:${manifest.version}`)
    .addOption(
      new Option('--runner-image-pull-policy <policy>', 'when runner pods pull their image')
        .choices(['Always', 'IfNotPresent', 'Never'])
        .default('IfNotPresent'),
    )
    .option(
      '--runner-image-pull-secret <name>',
      "a Secret in each runner's namespace to pull with; repeatable",
      secretNames,
    )
    .option('--runner-resources <json>', 'the requests and limits of runner pods whose template has none', resources)
    .option(
      '--runner-security-context <json>',
      "fields to change in the default security context of runners' containers; null removes one",
      containerSecurity,
    )
    .option('--runner-pod-security-context <json>', 'the security context of runner pods', podSecurity)
    .option(
      '--runner-provider-cache <json>',
      "keep each namespace's providers on a volume claim with this spec; {} takes the defaults",
      claimSpec,
    )
    .option(
      '--runner-disruption-budget [bool]',
      'with false, make no PodDisruptionBudget for a pod that applies',
      boolean,
    )
    .addOption(wait('--runner-idle <duration>', 'how long a runner stays warm', '10m'))
    .addOption(wait('--runner-max-age <duration>', 'the age from which a runner pod takes no more jobs', '30m'))
    .addOption(wait('--runner-creation-timeout <duration>', 'how long a job waits for its runner to start', '5m'))
    .addOption(sources())
    .option('--concurrency <n>', 'how many plans and applies run at once', count, 4)
    .addOption(guardrailsOption())
    .option('--watch-label-selector <selector>', 'run only the objects that match: one shard')
    .option('--allow-break-the-glass [bool]', 'let `nigari break-glass` open a shell in a runner', boolean)
    .option(
      '--allow-cross-namespace-refs [bool]',
      'let objects use sources and dependencies in other namespaces',
      boolean,
    )
    .option('--watch-all-namespaces [bool]', "with false, watch only the controller's own namespace", boolean)
    .option('--concurrent <n>', 'the same as --concurrency', count)
    .option('--health-addr <host:port>', 'the same as --listen', address)
    .option('--metrics-addr <host:port>', 'serve /metrics', address)
    .option('--oidc-issuer <url>', 'sign in to the console through this issuer, which the API server must trust')
    .option('--oidc-client-id <id>', "the console's client there; its secret is read from NIGARI_OIDC_CLIENT_SECRET")
    .option('--oidc-scope <scope>', 'a scope to ask for besides openid; repeatable (default: email, profile)', collect)
    .option('--events-addr <url>', "send events to Flux's notification-controller")
    .addOption(wait('--leader-election-lease-duration <duration>', 'how long a silent leader keeps its lease', '15s'))
    .addOption(new Option('--log-level <level>', 'the least level to log').choices(logLevels).default('info'))
    .action(action(async () => (await import('./controller.ts')).controller));
  recording(controller, keptApplies);
  for (const flag of ignoredFlags) controller.addOption(new Option(`--${flag} [value]`).hideHelp());
  command(
    'migrate',
    "report what a switch from tofu-controller will do to a cluster's objects; exit 2 if it is blocked",
  )
    .requiredOption('--check', 'only read the cluster; the controller does the switch when it starts')
    .option('--back', 'check the way back to tofu-controller')
    .action(action(async () => (await import('./migrate.ts')).migrate));
  program.command('runner', { hidden: true }).action(action(async () => (await import('./runner.ts')).runner));
  command('crds', 'print the CustomResourceDefinitions')
    .option('--sources', "add Flux's source kinds, for a cluster without Flux")
    .action(action(async () => (await import('./install.ts')).crds));
  recording(
    command('install', 'install the controller in a cluster, in namespace nigari-system or that of -n'),
    keptApplies,
  )
    .option('--export', 'print the manifests, and change nothing')
    .option('--version <version>', 'fail unless this is the version that would be installed')
    .option('--image <image>', 'the image of the controller and its runners')
    .addOption(sources())
    .option('--flux-namespace <namespace>', "add a NetworkPolicy there that lets the controller reach Flux's artifacts")
    .option('--runner-namespace <namespace>', 'give this namespace a tf-runner service account; repeatable', collect)
    .action(action(async () => (await import('./install.ts')).install));
  command('uninstall', 'remove the controller; objects, records, state and CRDs stay').action(
    action(async () => (await import('./install.ts')).uninstall),
  );
}
