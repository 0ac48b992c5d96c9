// The pipelines and commit statuses of the mock of GitLab, by the rules of its Ci::CreateCommitStatusService.
import { reply } from './rest.ts';

const showStatus = ({ id, context, state, description, url, pipeline }) => ({
  id,
  name: context,
  status: state,
  description,
  target_url: url ?? null,
  pipeline_id: pipeline,
});

export function gitLabPipelines(host, project) {
  const { route, find } = host;
  /** Newest first. */
  const pipelines = [];
  const heads = new Map();
  const statusesIn = ({ id }) => [
    ...new Map(host.statuses.filter(({ pipeline }) => pipeline === id).map((each) => [each.context, each])).values(),
  ];
  const isOf = ({ branch, number }, { ref }) => ref === branch || ref.startsWith(`refs/merge-requests/${number}/`);

  function add(fields) {
    pipelines.unshift({ id: 501 + pipelines.length, project_id: 1, ...fields });
    return pipelines[0];
  }

  route('GET', `${project}/pipelines`, () => pipelines.filter(({ project_id }) => project_id === 1));
  route('GET', `${project}/merge_requests/*/pipelines`, (_, number) => pipelines.filter((p) => isOf(find(number), p)));
  route('GET', `${project}/repository/commits/*`, async (_, id) => ({
    id,
    parent_ids: (await host.git('rev-parse', `${id}^@`)).split('\n'),
  }));
  route('GET', `${project}/repository/commits/*/statuses`, (_, commit) =>
    pipelines
      .filter(({ sha }) => sha === commit)
      .flatMap(statusesIn)
      .map(showStatus),
  );
  route('POST', `${project}/statuses/*`, async ({ body }, commit) => {
    const { name, state, description, target_url: url, pipeline_id: id } = body;
    if (!['pending', 'running', 'success', 'failed', 'canceled', 'skipped'].includes(state)) {
      return reply(400, { error: 'state does not have a valid value' });
    }
    if (!(await host.mergeBase(commit, commit))) return reply(404, { message: '404 Commit Not Found' });
    const matching = pipelines.find(
      (each) =>
        each.project_id === 1 &&
        each.sha === commit &&
        (body.ref ?? each.ref) === each.ref &&
        (id ?? each.id) === each.id,
    );
    const branches = await host.git('branch', '--format=%(refname:short)', '--contains', commit);
    const ref = body.ref ?? matching?.ref ?? branches.split('\n')[0];
    if (!ref) return reply(404, { message: '404 References for commit Not Found' });
    const pipeline = matching ?? add({ sha: commit, ref, source: 'external' });
    if (state === 'pending' && statusesIn(pipeline).find(({ context }) => context === name)?.state === state) {
      return reply(400, { message: 'Cannot transition status via :enqueue from :pending' });
    }
    for (const { number, branch, head, fork } of host.pulls)
      if (!fork && branch === ref && head === commit) heads.set(number, pipeline);
    return showStatus(host.addStatus({ commit, context: name, state, description, url, pipeline: pipeline.id }));
  });

  return {
    headOf: (number) => heads.get(number),
    /** The states of the statuses in a merge request's head pipeline, by name. */
    statesOf: (number) =>
      Object.fromEntries(statusesIn(heads.get(number) ?? {}).map(({ context, state }) => [context, state])),
    /** Has CI start a `branch`, `detached` or `merged-results` pipeline, or one in the `fork`. */
    async run(number, kind) {
      const { branch, head, baseTip } = find(number);
      const ref = `refs/merge-requests/${number}/${kind === 'merged-results' ? 'merge' : 'head'}`;
      const fields = { sha: head, ref, source: 'merge_request_event' };
      if (kind === 'branch') Object.assign(fields, { ref: branch, source: 'push' });
      if (kind === 'fork') fields.project_id = 2;
      if (kind === 'merged-results')
        fields.sha = await host.git('commit-tree', `${head}^{tree}`, '-p', baseTip, '-p', head, '-m', 'Merge');
      heads.set(number, add(fields));
      return heads.get(number);
    },
  };
}
