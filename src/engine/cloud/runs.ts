// Runs of Terraform Cloud and Enterprise.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Resource, Service } from './api.ts';

export type Run = Resource<{
  status: string;
  message?: string;
  'has-changes'?: boolean;
  'save-plan'?: boolean;
  'auto-apply'?: boolean;
  'is-destroy'?: boolean;
  'target-addrs'?: string[] | null;
  'replace-addrs'?: string[] | null;
  variables?: { key: string; value: string }[];
  actions?: { 'is-confirmable'?: boolean; 'is-discardable'?: boolean; 'is-cancelable'?: boolean };
}>;

const ends = ['applied', 'planned_and_finished', 'errored', 'discarded', 'canceled', 'force_canceled'];
const underWay = /^(confirmed|queuing_apply|apply_queued|applying|(pre|post)_apply_.*)$/;

export const hasEnded = (run: Run) => ends.includes(run.attributes.status);
export const isApplying = (run: Run) => underWay.test(run.attributes.status);
export const can = (run: Run, action: 'confirm' | 'discard' | 'cancel') =>
  Boolean(run.attributes.actions?.[`is-${action}able`]);
export const related = (run: Run, name: string) => run.relationships?.[name]?.data?.id ?? '';

export const readRun = (service: Service, id: string) => service.get<Run>(`runs/${id}`);
export const recentRuns = (service: Service) =>
  service.get<Run[]>(`workspaces/${service.workspace.id}/runs?page%5Bsize%5D=100`);

export const runUrl = ({ config: { hostname, organization, workspace } }: Service, id: string) =>
  `https://${hostname}/app/${encodeURIComponent(organization)}/${encodeURIComponent(workspace)}/runs/${id}`;

export const act = (service: Service, id: string, action: 'apply' | 'discard' | 'cancel', comment: string) =>
  service.post(`runs/${id}/actions/${action}`, { comment });

export const planJson = async (service: Service, run: Run) =>
  (await service.download(`plans/${related(run, 'plan')}/json-output`)).toString();

/** Asks again and again, ever less often, until there is an answer. */
export async function poll<T>(look: () => Promise<T | undefined | false>, signal?: AbortSignal): Promise<T> {
  for (let waitMs = 100; ; waitMs = Math.min(waitMs * 1.3, 3000)) {
    const found = await look();
    if (found) return found;
    await sleep(waitMs, undefined, { signal });
  }
}

/** Ends a run that is not to be applied, so that it holds neither a worker nor the workspace's queue. */
export async function abandon(service: Service, id: string, why: string): Promise<void> {
  const run = await readRun(service, id);
  if (isApplying(run)) return;
  if (can(run, 'discard')) await act(service, id, 'discard', why);
  else if (can(run, 'cancel')) await act(service, id, 'cancel', why);
}

/** Queues a run of the same files and options as a plan-only one. It waits for confirmation. */
export async function repeatRun(service: Service, id: string, message: string, signal: AbortSignal): Promise<Run> {
  type Version = Resource<{ status: string; 'upload-url': string }>;
  const model = await readRun(service, id);
  // The service never applies the configuration of a plan-only run, so that is uploaded anew.
  const files = await service.download(`configuration-versions/${related(model, 'configuration-version')}/download`);
  const version = await service.post<Version>(`workspaces/${service.workspace.id}/configuration-versions`, {
    data: { type: 'configuration-versions', attributes: { 'auto-queue-runs': false } },
  });
  await service.upload(version.attributes['upload-url'], files);
  const settled = async () =>
    (await service.get<Version>(`configuration-versions/${version.id}`)).attributes.status !== 'pending';
  await poll(settled, signal);
  const { 'is-destroy': destroy, 'target-addrs': targets, 'replace-addrs': replace, variables } = model.attributes;
  return service.post<Run>('runs', {
    data: {
      type: 'runs',
      attributes: {
        message,
        'auto-apply': false,
        'is-destroy': destroy,
        'target-addrs': targets?.length ? targets : undefined,
        'replace-addrs': replace?.length ? replace : undefined,
        variables: variables?.map(({ key, value }) => ({ key, value })),
      },
      relationships: {
        workspace: { data: { type: 'workspaces', id: service.workspace.id } },
        'configuration-version': { data: { type: 'configuration-versions', id: version.id } },
      },
    },
  });
}
