// Reads a cluster for `nigari migrate --check`. It makes no call but GET.
import pLimit from 'p-limit';
import { keyOf } from '../../model/objects.ts';
import { type Api, metadataOnly, unless } from '../api/api.ts';
import { type KubeObject, kinds } from '../api/kinds.ts';
import { type TerraformResource, toTerraform } from '../objects/resource.ts';
import { latestRunOf, ledgerIn, type RunResource } from '../records/run-resource.ts';
import type { Pod } from '../runners/pod-health.ts';
import { engineFactsReader } from './engine-facts.ts';
import { type Forecast, forecast, forecastBack, stateSecret } from './forecast.ts';
import { checkInstallation } from './installation/installation.ts';
import { claimedLeases, describeLease, isFresh } from './lease.ts';
import { runnerPodOf, upstreamRunners } from './runner-pods.ts';

export interface Survey {
  ready: boolean;
  blockers: string[];
  warnings: string[];
  objects: Forecast[];
}

const byKey = <T extends KubeObject>(items: T[] = []) => new Map(items.map((item) => [keyOf(item.metadata), item]));

function engineFacts(api: Api, resources: TerraformResource[]) {
  const [reader, limit] = [engineFactsReader(api), pLimit(8)];
  const read = (resource: TerraformResource) => limit(() => reader.read(toTerraform(resource), stateSecret(resource)));
  return Promise.all(resources.map(read)).finally(reader.close);
}

export async function survey(api: Api, namespace: string | undefined, back: boolean): Promise<Survey> {
  const [resources, runs, pods, secrets, leases] = await Promise.all([
    unless(api.list<TerraformResource>(kinds.Terraform, namespace), 404),
    unless(api.list<RunResource>(kinds.TerraformRun, namespace), 404),
    api.list<Pod>(kinds.Pod, namespace, upstreamRunners).then(byKey),
    api.list<KubeObject>(kinds.Secret, namespace, undefined, metadataOnly(true)).then(byKey),
    claimedLeases(api, [namespace, api.connection.namespace]),
  ]);
  const latest = byKey(runs);
  const engines = back ? [] : await engineFacts(api, resources ?? []);
  const objects = (resources ?? []).map((resource, index) => {
    const { metadata } = resource;
    return (back ? forecastBack : forecast)(resource, {
      ledger: ledgerIn(latest.get(keyOf(latestRunOf(metadata))), metadata),
      pod: pods.get(keyOf(runnerPodOf(metadata))),
      engine: engines[index],
      hasSecret: (name) => secrets.has(keyOf({ namespace: metadata.namespace, name })),
    });
  });

  const blockers = resources ? [] : ['The cluster does not serve Terraform objects as v1alpha2.'];
  const warnings: string[] = [];
  if (!back) {
    blockers.push(...leases.filter(isFresh).map(describeLease));
    const installation = await checkInstallation(api, (resources ?? []).map(toTerraform), namespace);
    blockers.push(...installation.blockers);
    warnings.push(...installation.warnings);
    if (!runs) warnings.push('The TerraformRun CRD is not installed yet. The chart and `nigari install` add it.');
    const certificates = [...secrets.keys()].filter((key) => key.includes('/terraform-runner.tls'));
    if (certificates.length) warnings.push(`These TLS Secrets are not used, and stay: ${certificates.join(', ')}`);
  }
  return { ready: !blockers.length && objects.every((object) => !object.blockers.length), blockers, warnings, objects };
}
