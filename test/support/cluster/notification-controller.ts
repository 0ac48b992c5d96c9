// What Flux's notification-controller does with an event, for one chat and one Git provider. It is written from
// internal/server and internal/notifier of that program.

/** Flux 2.8 began to drop unmarked events for Git providers, and 2.9 lets errors through again. */
export const fluxVersions = ['2.7', '2.8', '2.9'];

export function notificationController(version) {
  const seen = new Set();
  const chat = [];
  /** Each commit's statuses in order, by object name and then hash. */
  const statuses = {};

  /** Returns the HTTP status. All of a test counts as one interval of the rate limit. */
  function receive({ involvedObject: { apiVersion, kind, namespace, name }, severity, reason, message, ...event }) {
    const of = (key) => event.metadata?.[`${apiVersion.split('/')[0]}/${key}`];
    const key = JSON.stringify([name, namespace, kind, message, of('revision'), of('token')]);
    if (seen.has(key)) return 429;
    seen.add(key);

    const isUpdate = of('commit_status') === 'update';
    if (!isUpdate) chat.push({ name, severity, reason: of('reason') ?? reason, message });
    const reachesGit = isUpdate || version === '2.7' || (version === '2.9' && severity === 'error');
    const commit = /sha1:([0-9a-f]{40})$/.exec(of('revision') ?? '')?.[1];
    if (!reachesGit || reason === 'Progressing' || !commit) return 202;
    const state = { info: 'success', error: 'failure' }[severity];
    statuses[name] ??= {};
    statuses[name][commit] ??= [];
    if (statuses[name][commit].at(-1) !== state) statuses[name][commit].push(state);
    return 202;
  }
  return { receive, chat, statuses };
}
