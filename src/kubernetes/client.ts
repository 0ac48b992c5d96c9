// The command line's view of a cluster. Every call is made with the user's own rights.

import { setTimeout } from 'node:timers/promises';
import type { Client, Details, ObjectHistory } from '../client/client.ts';
import { joinRuns } from '../client/runs.ts';
import { unlocking } from '../client/state-commands.ts';
import { keyOf, nameFromKey, type ObjectName, type Terraform } from '../model/objects.ts';
import { type Ledger, ownLedger } from '../model/records/ledger.ts';
import type { GivenApproval, Run } from '../model/records/run.ts';
import { withApprover } from '../plan/approval/approval.ts';
import type { Recorded } from '../plan/ledger/outcomes.ts';
import { record } from '../plan/ledger/record.ts';
import { UserError } from '../support/errors.ts';
import { type Api, isStatus, persistently, unless } from './api/api.ts';
import { type DataResource, kinds } from './api/kinds.ts';
import { annotations, jobName, labels, labelValue, ownerNameOf } from './api/names.ts';
import { type TerraformResource, toTerraform } from './objects/resource.ts';
import { readPlanText } from './plan-texts/read.ts';
import { getBlob } from './records/blobs.ts';
import { readIndexes } from './records/indexes.ts';
import { readJobLog } from './records/packs/logs.ts';
import { anyLedgerIn, approvalIn, latestRunOf, ledgerIn, pastRunIn, type RunResource } from './records/run-resource.ts';
import { decode } from './runners/job-secret.ts';

const withoutBookkeeping = (resource: TerraformResource) => ({
  ...resource,
  metadata: { ...resource.metadata, managedFields: undefined },
});

const pastRunsIn = (resources: RunResource[]): Run[] =>
  resources.flatMap((resource) => pastRunIn(resource) ?? []).sort((a, b) => b.number - a.number);

const countingMs = 10_000;

const mayNotApprove = (user: string, { namespace }: ObjectName) =>
  new UserError(
    `Approving is forbidden for ${user}: it takes "patch" on terraformruns in ${namespace}, as in the role nigari-approver.`,
  );

const mayNotReadLogs = ({ namespace, name }: ObjectName) =>
  new UserError(
    `Reading logs is forbidden for you: it takes "get" on secrets in ${namespace}. Status shows the progress: kubectl -n ${namespace} get tf ${name} --watch`,
  );

export function clusterClient(api: Api): Client {
  const defaultNamespace = process.env.FLUX_SYSTEM_NAMESPACE || api.connection.namespace;
  // Jobs are Secrets, and not everyone who may see an object may read those.
  const jobSecret = (namespace: string, id: string) =>
    api.get<DataResource>(kinds.Secret, { namespace, name: jobName(id) });

  /** A job's result is shown as soon as its runner has written it, whether or not a controller has taken it in. */
  async function withResult({ namespace }: ObjectName, ledger: Ledger): Promise<Recorded> {
    const secret = ledger.claim && (await unless(jobSecret(namespace, ledger.claim.id), 403));
    const result = secret && decode(secret, 'result');
    return ledger.claim && result ? record(ledger, ledger.claim, result) : { ledger };
  }

  /** A command that has reached the API server waits out its restart. One that has not fails at once. */
  let reached = false;
  async function retrying<T>(call: () => Promise<T>): Promise<T> {
    const result = await (reached ? persistently(call, 60_000) : call());
    reached = true;
    return result;
  }

  async function get(name: ObjectName): Promise<Details | undefined> {
    const resource = await api.get<TerraformResource>(kinds.Terraform, name);
    if (!resource) return undefined;
    const latest = await api.get<RunResource>(kinds.TerraformRun, latestRunOf(name));
    const { ledger, retired } = await withResult(name, ownLedger(ledgerIn(latest, resource.metadata)));
    const approval = approvalIn(latest);
    return { resource: withoutBookkeeping(resource), object: toTerraform(resource), ledger, approval, retired };
  }

  async function historyIn(object: ObjectName, resources: RunResource[]): Promise<ObjectHistory> {
    const stored = resources.map(anyLedgerIn).find(Boolean);
    const past = pastRunsIn(resources);
    // A restore brings no status, and so no ledger until a controller has taken the records over.
    if (!stored) return { object, runs: past, hasApplied: false };
    const current = await withResult(object, ownLedger(stored));
    return { object, runs: joinRuns(current, past), hasApplied: Boolean(current.ledger.lastAttempt) };
  }

  async function histories({ namespace, name }: Partial<ObjectName>): Promise<ObjectHistory[]> {
    const named = name === undefined ? '' : `,${labels.terraform}=${labelValue(name)}`;
    const listing = api.list<RunResource>(
      kinds.TerraformRun,
      namespace,
      `${labels.record} in (latest,history)${named}`,
    );
    const all = await (namespace ? listing : unless(listing, 403));
    if (!all) throw new UserError('You may not list terraformruns in all namespaces. Name one with -n.');
    const groups = new Map<string, RunResource[]>();
    for (const resource of all) {
      const owner = ownerNameOf(resource.metadata);
      if (owner) groups.set(keyOf(owner), [...(groups.get(keyOf(owner)) ?? []), resource]);
    }
    return Promise.all([...groups].map(([key, resources]) => historyIn(nameFromKey(key), resources)));
  }

  /** A job has to be stoppable, and state repairable, even where the API server cannot say who asks. */
  const user = () => api.whoAmI().catch(() => undefined);

  async function cancellerNote(job: string): Promise<Record<string, string | null>> {
    const by = await user();
    return { [annotations.cancelledBy]: by ? `${job} ${by}` : null };
  }

  /** There is room for one approval, so somebody else's has to be in the ledger before this one replaces it. */
  async function replaceApproval(object: Terraform, approval: GivenApproval): Promise<void> {
    const name = latestRunOf(object);
    for (const deadline = Date.now() + countingMs; Date.now() < deadline; await setTimeout(100)) {
      const latest = await api.get<RunResource>(kinds.TerraformRun, name);
      const [ledger, earlier] = [ledgerIn(latest, object), approvalIn(latest)];
      const isOwn = earlier?.by === approval.by && earlier.rollout?.id === approval.rollout?.id;
      if (!isOwn && withApprover(ledger, earlier) !== ledger) continue;
      // A merge patch would keep the fields of the last approval that this one lacks.
      const rollout = approval.rollout ? { cancelled: null, ...approval.rollout } : null;
      const patch = {
        metadata: { resourceVersion: latest?.metadata.resourceVersion },
        spec: { approval: { ...approval, rollout } },
      };
      const written = await unless(api.patch<RunResource>(kinds.TerraformRun, name, patch), 409);
      if (written && approval.rollout && !written.spec?.approval?.rollout)
        throw new UserError("The cluster's TerraformRun CRD does not know rollouts. Upgrade it, and the controller.");
      if (written) return;
    }
    throw new UserError('The controller has not counted the last approval yet. Check that it runs, and try again.');
  }

  return {
    defaultNamespace,
    async list(namespace) {
      const list = (within?: string) => api.list<TerraformResource>(kinds.Terraform, within);
      const items = namespace ? await list(namespace) : ((await unless(list(), 403)) ?? (await list(defaultNamespace)));
      return items.map(withoutBookkeeping);
    },
    get: (name) => retrying(() => get(name)),
    async history({ namespace, name }) {
      const all = await api.list<RunResource>(
        kinds.TerraformRun,
        namespace,
        `${labels.terraform}=${labelValue(name)},${labels.record}=history`,
      );
      return pastRunsIn(all);
    },
    histories,
    readBlob: (object, ref) =>
      getBlob(api, object.namespace, ref).catch((error: unknown) => {
        if (ref.kind === 'text' && isStatus(error, 403)) return readPlanText(api, object, ref);
        throw error;
      }),
    async readLog(object, job, offset) {
      const log = await unless(
        retrying(() => readJobLog(api, object, job)),
        403,
      );
      if (log === undefined) throw mayNotReadLogs(object);
      return log.slice(offset);
    },
    changedSince: async () => [],
    user,
    async approve(object, approval) {
      const given = { ...approval, by: await api.whoAmI(), at: Date.now() };
      try {
        await replaceApproval(object, given);
      } catch (error) {
        if (!isStatus(error, 403)) throw error;
        throw mayNotApprove(given.by, object);
      }
      return given;
    },
    async requireApprover(object) {
      if (!(await api.may('patch', kinds.TerraformRun, latestRunOf(object))))
        throw mayNotApprove(await api.whoAmI(), object);
    },
    indexes: (namespace) => readIndexes(api, namespace, defaultNamespace),
    async setSuspended(object, suspend) {
      await api.patch(kinds.Terraform, object, { spec: { suspend } });
    },
    async forceUnlock(object, lockId) {
      await api.patch(kinds.Terraform, object, { spec: { tfstate: unlocking(object.spec, lockId) } });
    },
    async remove({ namespace, name, spec }) {
      await api.remove(kinds.Terraform, { namespace, name });
      return spec.destroyResourcesOnDeletion
        ? 'It stays until the controller has destroyed its resources.'
        : 'Its resources and state are left as they are.';
    },
    async request(name, kind, token) {
      const author = kind === 'cancel' ? await cancellerNote(token) : {};
      const patch = { metadata: { annotations: { [annotations[kind]]: token, ...author } } };
      await retrying(() => unless(api.patch(kinds.Terraform, name, patch), 404));
    },
    attended: async () => true,
    nextChange: () => setTimeout(150),
    close: async () => {},
  };
}
