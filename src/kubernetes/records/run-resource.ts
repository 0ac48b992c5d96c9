// Records as TerraformRun objects. The one named `<object>.latest` holds the newest run and the ledger, so that one
// write commits both. They are in its status, which only the controller may write; an approver writes its spec.
import { gunzipSync, gzipSync } from 'node:zlib';
import type { ObjectName } from '../../model/objects.ts';
import { emptyLedger, type Ledger } from '../../model/records/ledger.ts';
import type { GivenApproval, Run } from '../../model/records/run.ts';
import type { KubeObject } from '../api/kinds.ts';
import { annotations, belongingTo, labels, runName } from '../api/names.ts';

export interface RunResource extends KubeObject {
  spec?: { terraform?: string; approval?: GivenApproval };
  status?: { owner: string; run?: Run; ledger?: Omit<Ledger, 'run'> };
}

type Owner = ObjectName & { uid: string };

export const latestRunOf = ({ namespace, name }: ObjectName): ObjectName => ({
  namespace,
  name: runName(name, 'latest'),
});

/** What an earlier object of the same name left behind does not count until the controller has taken it over. */
export function ledgerIn(resource: RunResource | undefined, { uid }: { uid?: string }): Ledger {
  const status = resource?.status;
  return status?.ledger && status.owner === uid ? { ...status.ledger, run: status.run } : emptyLedger;
}

const blankRun = (object: Owner, run: number | string, record: string): RunResource => ({
  metadata: {
    namespace: object.namespace,
    name: runName(object.name, run),
    ...belongingTo(object, record),
  },
  spec: { terraform: object.name },
});

export const blankLatest = (object: Owner): RunResource => blankRun(object, 'latest', 'latest');

/** The controller may create TerraformRuns but not change them, so a copy is written when its resource is made. */
function withCopy(resource: RunResource, content: unknown, more: Record<string, string> = {}): RunResource {
  const copy = gzipSync(JSON.stringify(content)).toString('base64');
  const noted = { ...resource.metadata.annotations, ...more, [annotations.backup]: copy };
  return { ...resource, metadata: { ...resource.metadata, annotations: noted } };
}

export function copyIn<T>({ metadata }: RunResource): T | undefined {
  try {
    const copy = Buffer.from(metadata.annotations?.[annotations.backup] ?? '', 'base64');
    return JSON.parse(gunzipSync(copy, { maxOutputLength: 2 ** 24 }).toString());
  } catch {
    return undefined;
  }
}

export const historyRun = (object: Owner, run: Run): RunResource =>
  withCopy(blankRun(object, run.number, 'history'), run);

export const backupName = (object: Owner, digest: string): string => runName(object.name, `latest-copy-${digest}`);

export const backupRun = (object: Owner, digest: string, ledger: Ledger): RunResource =>
  withCopy(blankRun(object, `latest-copy-${digest}`, 'backup'), ledger, {
    [annotations.savedAt]: new Date().toISOString(),
  });

export const recordOf = ({ metadata }: RunResource) => metadata.labels?.[labels.record];

/** An earlier run, also from a resource that has been restored without its status. */
export const pastRunIn = (resource: RunResource): Run | undefined =>
  recordOf(resource) === 'history' ? (resource.status?.run ?? copyIn<Run>(resource)) : undefined;

/** The ledger in status, whichever object of the name it was written for. */
export const anyLedgerIn = (resource: RunResource | undefined): Ledger | undefined =>
  resource?.status?.ledger && ledgerIn(resource, { uid: resource.status.owner });

/**
 * Nobody has checked the name in an approval that its resource was created with, as by a restore. It therefore approves
 * nothing.
 */
export const approvalIn = (resource: RunResource | undefined): GivenApproval | undefined =>
  resource?.metadata.generation === 1 ? undefined : resource?.spec?.approval;
