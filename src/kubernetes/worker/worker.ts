// A runner, in a pod or beside the controller. It watches for the jobs that are addressed to it, and listens on no port.
import { basicEnv, pickEnv } from '../../engine/cli/environment.ts';
import { cancelled, type Job } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import { timerDelay } from '../../support/time.ts';
import { type Api, createApi } from '../api/api.ts';
import { type ClusterChoice, connectionFor } from '../api/config.ts';
import { startInformer } from '../api/informer.ts';
import { type DataResource, kinds } from '../api/kinds.ts';
import { labels } from '../api/names.ts';
import { decode, isCancelled, isReserved, isSigned, phaseOf } from '../runners/job-secret.ts';
import { workOn } from './job.ts';

/** What the controller tells a runner, as JSON in the variable NIGARI_RUNNER. */
export interface RunnerIdentity {
  name: string;
  namespace: string;
  key: string;
  /** It ends after this long without a job, in case no controller is there to end it. */
  idleMs: number;
  /** The variables of its own environment whose values are to be masked. */
  secretVariables?: string[];
  /** Where the namespace's pods share providers. */
  providersDir?: string;
  /** Set for a runner beside the controller. */
  beside?: { kubeconfigs?: string[]; context?: string };
}

export const identityVariable = 'NIGARI_RUNNER';

/** What a runner beside the controller gets of the controller's environment, and gives to its engines. */
export const besideEnv = (env: NodeJS.ProcessEnv) => ({ ...basicEnv(env), ...pickEnv(env, ['KUBERNETES_SERVICE_*']) });

export async function runRunner(say: (line: string) => void): Promise<void> {
  const { [identityVariable]: given, ...env } = process.env;
  if (!given) throw new UserError('Only a controller starts runners.');
  const identity: RunnerIdentity = JSON.parse(given);
  const choice: ClusterChoice = { context: identity.beside?.context };
  // A pod's own KUBECONFIG is for its modules.
  const api = createApi(
    await connectionFor(choice, { ...env, KUBECONFIG: identity.beside?.kubeconfigs?.join(':') ?? ':' }),
  );
  await serve(api, identity, env, say);
}

function serve(
  api: Api,
  { name, namespace, key, idleMs, beside, providersDir, secretVariables = [] }: RunnerIdentity,
  env: NodeJS.ProcessEnv,
  say: (line: string) => void,
) {
  const setting = {
    api,
    key,
    providersDir,
    secrets: [key, ...secretVariables.flatMap((variable) => env[variable] || [])],
    unsaved: new Set<string>(),
    beside: Boolean(beside),
    env: beside ? besideEnv(env) : pickEnv(env, ['*']),
  };
  const watching = new AbortController();
  const taken = new Set<string>();
  let work: Promise<void> = Promise.resolve();
  let current: { job: Job; secret: string; stopping: AbortController } | undefined;
  let leaving = false;
  let idle: NodeJS.Timeout | undefined;

  return new Promise<void>((resolve, reject) => {
    function leave(): void {
      leaving = true;
      clearTimeout(idle);
      void work.then(() => {
        watching.abort();
        resolve();
      });
    }

    async function take(secret: DataResource, job: Job): Promise<void> {
      if (leaving) return;
      clearTimeout(idle);
      current = { job, secret: secret.metadata.name, stopping: new AbortController() };
      say(`Starting the ${job.kind} of ${job.object.name}.`);
      await workOn(setting, secret, job, current.stopping);
      say(`Finished the ${job.kind} of ${job.object.name}.`);
      current = undefined;
      if (!leaving) idle = setTimeout(leave, timerDelay(idleMs));
    }

    startInformer<DataResource>(api, {
      kind: kinds.Secret,
      namespace,
      labelSelector: `${labels.runner}=${name}`,
      signal: watching.signal,
      trim: (secret) => (phaseOf(secret) === 'queued' ? secret : { metadata: secret.metadata }),
      onError: (error) => say(`Cannot watch for jobs: ${messageOf(error)}`),
      onChange(secret, before) {
        const withdrawn = (!secret || phaseOf(secret) === 'done') && before?.metadata.name === current?.secret;
        if (withdrawn && current?.job.kind === 'plan') current.stopping.abort();
        if (secret && isCancelled(secret) && secret.metadata.name === current?.secret)
          current.stopping.abort(new Failure(cancelled.reason, cancelled.message));
        if (!secret || phaseOf(secret) !== 'queued' || isReserved(secret) || taken.has(secret.metadata.name)) return;
        const job = isSigned(key, 'job', secret) ? decode(secret, 'job') : undefined;
        if (!job) {
          say(`Ignoring ${secret.metadata.name}, which the controller has not signed.`);
          return;
        }
        taken.add(secret.metadata.name);
        work = work
          .then(() => take(secret, job))
          .catch((error: unknown) => {
            reject(error);
            leave();
          });
      },
    });

    idle = setTimeout(leave, timerDelay(idleMs));
    process.on('disconnect', leave);
    process.on('SIGTERM', () => {
      // Beside the controller, whatever signalled this process has signalled an applying engine too.
      if (!beside || current?.job.kind === 'plan') current?.stopping.abort();
      leave();
    });
    if (beside && !process.connected) leave();
  });
}
