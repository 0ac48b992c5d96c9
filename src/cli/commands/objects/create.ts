import { kinds } from '../../../kubernetes/api/kinds.ts';
import { keyOf, terraformApiVersion } from '../../../model/objects.ts';
import { terraformManifest } from '../../../model/schema/terraform.ts';
import { UserError } from '../../../support/errors.ts';
import { clusterApi } from '../../connection/connect.ts';
import { type GlobalOptions, namesDataFolder } from '../../options.ts';
import { printResult } from '../../output/print.ts';
import { yamlDocument } from '../../output/yaml.ts';

interface Options extends GlobalOptions {
  source: string;
  path?: string;
  interval: string;
  export?: boolean;
}

function manifestFor({ source, path, interval }: Options, name: string, namespace: string | undefined) {
  const [, kind, sourceName] = /^(GitRepository|OCIRepository|Bucket|ExternalArtifact)\/(.+)$/.exec(source) ?? [];
  if (!kind)
    throw new UserError(
      '--source must be GitRepository/NAME, OCIRepository/NAME, Bucket/NAME or ExternalArtifact/NAME.',
    );
  const manifest = {
    apiVersion: terraformApiVersion,
    kind: 'Terraform',
    metadata: { name, namespace },
    spec: { interval, path, sourceRef: { kind, name: sourceName, namespace } },
  };
  const issues = terraformManifest.safeParse(manifest).error?.issues;
  if (issues) throw new UserError(issues.map(({ path, message }) => `${path.join('.')} ${message}`).join('\n'));
  return manifest;
}

export async function create(options: Options, name: string): Promise<void> {
  const chosen = options.namespace ?? (process.env.FLUX_SYSTEM_NAMESPACE || undefined);
  const manifest = manifestFor(options, name, chosen);
  if (options.export) return printResult(options, manifest, () => yamlDocument(manifest));
  if (namesDataFolder(options))
    throw new UserError("A data folder's objects come from manifests. Add --export, and save the output among them.");

  const api = await clusterApi(options);
  const metadata = { name, namespace: chosen ?? api.connection.namespace };
  const created = await api.create(kinds.Terraform, { ...manifest, metadata });
  const json = { ...created, metadata: { ...created.metadata, managedFields: undefined } };
  printResult(options, json, () => `Created ${keyOf(metadata)}.`);
}
