import { isStatus } from '../../kubernetes/api.ts';
import { installManifests } from '../../kubernetes/install.ts';
import { type Kind, type KubeObject, kinds } from '../../kubernetes/kinds.ts';
import { clusterApi } from '../connect.ts';
import type { GlobalOptions } from '../options.ts';
import { note, printResult } from '../output.ts';
import { printManifests } from '../yaml.ts';

interface Options extends GlobalOptions {
  export?: boolean;
  image?: string;
  sources: 'flux' | 'native';
  runnerNamespace?: string[];
}

type Typed = { apiVersion: string; kind: string };

const kindOf = ({ apiVersion, kind }: Typed): Kind => ({
  apiVersion,
  kind,
  plural: `${kind.toLowerCase().replace(/y$/, 'ie')}s`,
});
const namespaceOf = ({ namespace }: GlobalOptions) => namespace ?? 'nigari-system';

export async function install(options: Options): Promise<void> {
  const { image, sources, runnerNamespace: runnerNamespaces } = options;
  const manifests = installManifests({ namespace: namespaceOf(options), image, sources, runnerNamespaces });
  if (options.export) return printManifests(options, manifests);

  const api = await clusterApi(options);
  const applied: string[] = [];
  for (const manifest of manifests) {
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
  const manifests = installManifests({ namespace: namespaceOf(options), sources: 'flux' });
  const removed: string[] = [];
  for (const manifest of manifests.toReversed()) {
    if (manifest.kind === 'Namespace' || manifest.kind === 'CustomResourceDefinition') continue;
    await api.remove(kindOf(manifest), manifest.metadata);
    removed.push(`${manifest.kind}/${manifest.metadata.name}`);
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
