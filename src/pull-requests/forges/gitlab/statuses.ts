// On GitLab a status is a job of a pipeline, and only the merge request's head pipeline counts. A status that names no
// pipeline may make a new one, which then takes the place of the pipeline that CI is running.
import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { remembering } from '../../../support/cache.ts';
import type { Api } from '../client/api.ts';
import { ForgeError, ignore, path } from '../client/http.ts';
import type { Pull, StatusTarget } from '../forge.ts';
import { newestStatuses, sha, statusFields, withId } from '../shared.ts';

/** How long CI has to start a pipeline for a commit. After that, its rules are taken to give this one none. */
const pipelineWaitMs = 60_000;

const pipeline = z.object({
  id: z.number(),
  sha,
  ref: z.string(),
  project_id: z.number().optional(),
  source: z.string().nullish(),
});
type Pipeline = z.infer<typeof pipeline>;
const mergeRequest = z.object({
  target_project_id: z.number(),
  head_pipeline: pipeline.nullish(),
  // It is null until GitLab has asked for the first pipeline of a new merge request.
  prepared_at: z.string().nullish(),
});
const parents = z.object({ parent_ids: z.array(sha) });
const status = z.object({ ...statusFields, name: z.string(), status: z.string(), pipeline_id: z.number().nullish() });

const isFromCi = ({ source }: Pipeline) => source !== 'external';

export function pipelineStatuses(api: Api, project: string) {
  const parentsOf = remembering<string[]>({ max: 2000 });
  const waitingSince = new LRUCache<string, number>({ max: 2000 });

  /** A project with CI turned off refuses to list any. */
  const newestAt = async (route: string) =>
    (await api.get(`${route}/pipelines?per_page=20`, z.array(pipeline)).catch(ignore(403, 404))) ?? [];

  /** A merged results pipeline, or that of a merge train, runs on a merge of the head. */
  async function runsOn({ sha: commit, ref }: Pipeline, head: string): Promise<boolean> {
    if (commit === head || !/^refs\/merge-requests\/\d+\/(merge|train)$/.test(ref)) return commit === head;
    const ask = () => api.get(project + path`/repository/commits/${commit}`, parents).catch(ignore(404));
    return (await parentsOf(commit, async () => (await ask())?.parent_ids ?? [])).includes(head);
  }

  async function firstOn(pipelines: Pipeline[], head: string): Promise<Pipeline | undefined> {
    for (const each of pipelines) if (await runsOn(each, head)) return each;
    return undefined;
  }

  function hasWaited({ number, head }: Pull): boolean {
    const since = waitingSince.get(`${number} ${head}`) ?? Date.now();
    waitingSince.set(`${number} ${head}`, since);
    return Date.now() - since >= pipelineWaitMs;
  }

  function targetIn({ id, sha: commit, ref }: Pick<Pipeline, 'sha' | 'ref'> & { id?: number }): StatusTarget {
    return {
      id: `${commit} ${id}`,
      async read() {
        const listed = await api.list(project + path`/repository/commits/${commit}/statuses`, status);
        const own = listed.filter(({ pipeline_id }) => !id || (pipeline_id ?? id) === id);
        return newestStatuses(own.map((found) => ({ ...found, context: found.name, state: found.status })));
      },
      async write({ context: name, state, description, url }) {
        const fields = { name, state: state === 'failure' ? 'failed' : state, description, target_url: url };
        const route = project + path`/statuses/${commit}`;
        await api.write('POST', route, { ...fields, ref, pipeline_id: id }, withId).catch(ignoreRepeat);
      },
    };
  }

  return async (pull: Pull): Promise<StatusTarget | undefined> => {
    const route = project + path`/merge_requests/${pull.number}`;
    const { head_pipeline, prepared_at, target_project_id: here } = await api.get(route, mergeRequest);
    const isHere = ({ project_id = here }: Pipeline) => project_id === here;
    // After a push, head_pipeline is still that of the commit before, until there is a new one.
    const known = head_pipeline ? [head_pipeline] : [];
    let running = await firstOn(known.filter(isFromCi), pull.head);
    if (!running) known.push(...(await newestAt(route)));
    running ??= await firstOn(known.filter(isFromCi), pull.head);
    const external = known.filter((each) => !isFromCi(each) && isHere(each));
    const found = running && isHere(running) ? running : await firstOn(external, pull.head);
    if (found) return targetIn(found);

    // No status can join a fork's pipeline. One under the merge request's own ref does not take its place.
    if (pull.fork) return targetIn({ sha: pull.head, ref: pull.headRef });
    const expectsCi = prepared_at === null || known.some(isFromCi) || (await newestAt(project)).some(isFromCi);
    return expectsCi && !hasWaited(pull) ? undefined : targetIn({ sha: pull.head, ref: pull.branch });
  };
}

/** GitLab refuses a status with the state that it already has, and says so only in its message. */
function ignoreRepeat(error: unknown) {
  const repeated = error instanceof ForgeError && error.status === 400 && /Cannot transition status/.test(error.detail);
  if (!repeated) throw error;
}
