// A volume in each namespace on which its runner pods keep providers. A pod can mount no claim of another namespace,
// so tenants cannot reach each other's copies.

import type { PhaseName } from '../../../model/phases.ts';
import { Failure } from '../../../model/problem.ts';
import type { TerraformSpec } from '../../../model/schema/terraform.ts';
import { type Api, isStatus, unless } from '../../api/api.ts';
import { kinds } from '../../api/kinds.ts';
import { refusalCause } from '../../api/rights.ts';

const providerClaim = 'nigari-providers';
export const providerMount = '/var/cache/nigari-providers';

const defaults = { accessModes: ['ReadWriteMany'], resources: { requests: { storage: '10Gi' } } };

/** `spec` is the operator's. A claim that exists is used as it is. */
export async function claimProviderCache(api: Api, namespace: string, spec: object): Promise<void> {
  const metadata = { namespace, name: providerClaim };
  try {
    if (await api.get(kinds.PersistentVolumeClaim, metadata)) return;
    const labels = { 'app.kubernetes.io/created-by': 'nigari' };
    const claim = { metadata: { ...metadata, labels }, spec: { ...defaults, ...spec } };
    await unless(api.create(kinds.PersistentVolumeClaim, claim), 409);
  } catch (error) {
    if (!isStatus(error, 400, 403, 422)) throw error;
    const cause = refusalCause(error);
    throw new Failure('RunnerUnavailable', `The volume for --runner-provider-cache cannot be claimed: ${cause}`);
  }
}

/** Code that is not merged, or not approved, must not be able to alter a provider that runs with an apply's own rights. */
function folderFor(phase: PhaseName, { phases }: TerraformSpec): string {
  if (phase === 'preview') return 'previews';
  return phase === 'apply' && (phases?.apply || phases?.plan) ? 'applies' : 'runs';
}

export const providerVolume = (phase: PhaseName, spec: TerraformSpec) => ({
  volume: { name: providerClaim, persistentVolumeClaim: { claimName: providerClaim } },
  mount: { name: providerClaim, mountPath: providerMount, subPath: folderFor(phase, spec) },
});
