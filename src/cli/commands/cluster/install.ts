import own from '../../../../package.json' with { type: 'json' };
import { isStatus } from '../../../kubernetes/api/api.ts';
import { type Kind, type KubeObject, kinds } from '../../../kubernetes/api/kinds.ts';
import { releaseLabels } from '../../../kubernetes/install/chart.ts';
import { crds as definitions } from '../../../kubernetes/install/crds.ts';
import { fittedTo } from '../../../kubernetes/install/existing.ts';
import { installManifests } from '../../../kubernetes/install/manifests.ts';
import { UserError } from '../../../support/errors.ts';
import { clusterApi } from '../../connection/connect.ts';
import type { GlobalOptions } from '../../options.ts';
import { note, printResult } from '../../output/print.ts';
import { printManifests } from '../../output/yaml.ts';

interface Options extends GlobalOptions {
  export?: boolean;
  version?: string;
  image?: string;
  sources: 'flux' | 'native';
  runnerNamespace?: string[];
  fluxNamespace?: string;
  archive?: string;
  keepApplies?: number;
}

type Typed = { apiVersion: string; kind: string };

const kindOf = ({ apiVersion, kind }: Typed): Kind => ({
  apiVersion,
  kind,
  plural: `${kind.toLowerCase().replace(/y$/, 'ie')}s`,
});
const namespaceOf = ({ namespace }: GlobalOptions) => namespace ?? 'nigari-system';

export async function install(options: Options): Promise<void> {
  if (options.version && options.version.replace(/^v/, '') !== own.version)
    throw new UserError(
      `nigari ${own.version} installs only its own version. Run that of ${options.version}, or name an image with --image.`,
    );
  const { image, sources, fluxNamespace, runnerNamespace: runnerNamespaces, archive, keepApplies } = options;
  const wanted = {
    engine: options.engine,
    namespace: namespaceOf(options),
    image,
    sources,
    fluxNamespace,
    runnerNamespaces,
    archive,
    keepApplies,
  };
  if (archive) {
    const needs = archive.startsWith('s3://') ? 'the AWS_* variables for its archive' : `a volume at ${archive}`;
    note(`The Deployment still needs ${needs}. Add that yourself, or install with the chart.`);
  }
  if (options.export) return printManifests(options, installManifests(wanted));

  const api = await clusterApi(options);
  const applied: string[] = [];
  for (const manifest of installManifests(await fittedTo(api, wanted))) {
    const { name } = manifest.metadata;
    // Flux's own definitions of its kinds are not ours to replace.
    if (name.endsWith('.source.toolkit.fluxcd.io') && (await api.get(kindOf(manifest), { name, namespace: '' })))
      continue;
    await api.apply(kindOf(manifest), manifest.metadata, manifest);
    applied.push(`${manifest.kind}/${name}`);
  }
  printResult(options, { applied }, () => `${applied.join('\n')}\nInstalled in ${namespaceOf(options)}.`);
}

/** Deleting a CRD would delete every object of it, and the namespace holds the key of all plan IDs. Both stay. */
export async function uninstall(options: GlobalOptions): Promise<void> {
  const api = await clusterApi(options);
  const namespace = namespaceOf(options);
  const manifests = installManifests({ namespace, sources: 'flux', fluxNamespace: 'any' });
  const workload = { apiVersion: 'apps/v1', kind: 'Deployment' };
  const selector = Object.entries(releaseLabels)
    .map((label) => label.join('='))
    .join();
  const installed = await api.list<KubeObject>(kindOf(workload), undefined, selector);
  const elsewhere = installed.find(({ metadata }) => metadata.namespace !== namespace)?.metadata.namespace;
  if (elsewhere) throw new UserError(`nigari is installed in ${elsewhere}. Run: nigari uninstall -n ${elsewhere}`);

  const removed: string[] = [];
  for (const kind of new Map(manifests.toReversed().map((manifest) => [manifest.kind, kindOf(manifest)])).values()) {
    if (kind.kind === 'Namespace' || kind.kind === 'CustomResourceDefinition') continue;
    for (const { metadata } of await api.list<KubeObject>(kind, undefined, selector)) {
      await api.remove(kind, { namespace: metadata.namespace, name: metadata.name });
      removed.push(`${kind.kind}/${metadata.name}`);
    }
  }
  printResult(options, { removed }, () => `${removed.join('\n')}\nUninstalled from ${namespaceOf(options)}.`);
  const left = await api
    .list<KubeObject>(kinds.Terraform, undefined)
    .catch((error) => (isStatus(error, 404) ? [] : Promise.reject(error)));
  if (left.length)
    note(
      `Terraform objects that remain, with their state: ${left.length}. Deleting one waits for a controller, or for you to remove its finalizer.`,
    );
}

export async function crds(options: GlobalOptions & { sources?: boolean }): Promise<void> {
  printManifests(options, definitions({ sources: Boolean(options.sources) }));
}
