// One job on a runner in a cluster.

import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Job, JobResult } from '../../model/job.ts';
import { createLog } from '../../runner/output/log.ts';
import { runJob } from '../../runner/run-job.ts';
import { type ContentStore, openContentStore } from '../../source/content-store.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import { readIfPresent } from '../../support/files/read-file.ts';
import { identify } from '../../support/process/identity.ts';
import { type Api, persistently, unless } from '../api/api.ts';
import { type DataResource, kinds } from '../api/kinds.ts';
import { annotations } from '../api/names.ts';
import { getBlob, putBlob } from '../records/blobs.ts';
import { getBundle } from '../runners/bundles.ts';
import { ending, type Phase, phaseOf, runnerOf } from '../runners/job-secret.ts';
import { savingReport } from '../runners/reports.ts';

export interface RunnerSetting {
  api: Api;
  key: string;
  /** A runner beside the controller has no pod whose status shows that it runs, so it sends heartbeats. */
  beside: boolean;
  env: Record<string, string>;
  secrets: string[];
  providersDir?: string;
  /** The objects, by uid, of whose state this runner has the only copy. */
  unsaved: Set<string>;
}

const logLimit = 256 * 1024;
export const heartbeatMs = 10_000;
/** How long an API server may be away before a job gives up. An apply's result is worth a much longer wait. */
const patienceMs = { call: 120_000, result: 24 * 3_600_000 };

export async function workOn(
  { api, key, beside, env, secrets, providersDir, unsaved }: RunnerSetting,
  secret: DataResource,
  job: Job,
  stopping: AbortController,
): Promise<void> {
  const { namespace, name } = secret.metadata;
  const retrying = <T>(call: () => Promise<T>) => persistently(call, patienceMs.call);
  let phase: Phase = 'queued';
  let logText = '';
  let writes: Promise<unknown> = Promise.resolve();
  const logData = () => ({ log: Buffer.from(logText).toString('base64') });
  const note = (patch: object) => {
    writes = writes.then(() => api.patch(kinds.Secret, { namespace, name }, patch)).catch(() => {});
  };

  /** Fails if the controller has taken the job away. A write whose answer was lost is recognised on the next try. */
  async function advance(next: Phase, end?: { metadata: { annotations: object }; data: object }): Promise<boolean> {
    await writes;
    for (let current: DataResource | undefined = secret; ; current = undefined) {
      current = (phase === 'queued' && current) || (await api.get<DataResource>(kinds.Secret, { namespace, name }));
      if (!current || runnerOf(current) !== runnerOf(secret)) return false;
      if (phaseOf(current) !== phase) {
        const ours = phaseOf(current) === next;
        if (ours) phase = next;
        return ours;
      }
      const metadata = {
        resourceVersion: current.metadata.resourceVersion,
        annotations: { ...end?.metadata.annotations, [annotations.phase]: next },
      };
      if (!(await unless(api.patch(kinds.Secret, { namespace, name }, { metadata, data: end?.data }), 404, 409)))
        continue;
      phase = next;
      return true;
    }
  }

  if (!(await retrying(() => advance('running')))) return;
  const log = createLog(logLimit, 500, (text) => {
    logText += text;
    note({ data: logData() });
  });
  const annotate = (name: string, value: string) => beside && note({ metadata: { annotations: { [name]: value } } });
  const heartbeat = setInterval(() => annotate(annotations.heartbeat, new Date().toISOString()), heartbeatMs).unref();

  let result: JobResult;
  try {
    const folders = claimFolders(job);
    const content = openContentStore(folders.contentDir);
    collectHourly(content);
    result = await runJob(job, {
      ...folders,
      providersDir: providersDir ?? folders.providersDir,
      env,
      isPod: !beside,
      secrets,
      kubeconfig: api.connection.files,
      blobs: {
        async put(kind, bytes, planId) {
          const put = () => putBlob(api, job, kind, bytes, planId);
          if (kind !== 'rescued') return retrying(put);
          unsaved.add(job.object.uid);
          const stored = await persistently(put, patienceMs.result);
          unsaved.delete(job.object.uid);
          return stored;
        },
        get: (ref) => retrying(() => getBlob(api, namespace, ref)),
      },
      async source(digest) {
        const stored = await retrying(() => getBundle(api, namespace, content, digest));
        return stored ? { ...content, tree: content.readTree(digest) } : undefined;
      },
      async note(report) {
        const patch = { metadata: { annotations: savingReport(key, name, report) } };
        const written = writes.then(() => retrying(() => api.patch(kinds.Secret, { namespace, name }, patch)));
        writes = written.catch(() => {});
        await written;
      },
      log: log.add,
      async beginApply() {
        if (!(await retrying(() => advance('applying')))) throw new Error('The job was withdrawn.');
      },
      onEngineStart: (pid) => annotate(annotations.engine, identify(pid) ?? ''),
      signal: stopping.signal,
    });
  } catch (error) {
    // A job turns its own faults into its result, so this one came before it started.
    result = {
      outcome: { type: 'failed', reason: 'RunnerUnavailable', message: messageOf(error), began: false },
      timings: {},
      finishedAt: Date.now(),
    };
  }

  logText += log.end();
  const { metadata, data } = ending(key, name, result, unsaved.size > 0);
  await persistently(() => advance('done', { metadata, data: { ...data, ...logData() } }), patienceMs.result);
  clearInterval(heartbeat);
}

const hourMs = 3_600_000;
let collectedAt = 0;

function collectHourly(content: ContentStore): void {
  if (Date.now() - collectedAt < hourMs) return;
  collectedAt = Date.now();
  content.collect([], collectedAt - hourMs);
}

/** The working path is tofu-controller's, since states hold it. */
function claimFolders({ object }: Job) {
  const folder = `${object.namespace}-${object.name}`;
  const shared = join(tmpdir(), `.nigari-${process.getuid?.()}`);
  const [workDir, privateDir] = [join(tmpdir(), folder), join(shared, 'objects', folder)];
  const ownerFile = join(privateDir, 'owner');
  const [namespace, uid] = readIfPresent(ownerFile)?.split(' ') ?? [];
  if (namespace && namespace !== object.namespace) {
    throw new UserError(
      `The working folder ${workDir} is used by an object in namespace ${namespace}. Rename one of them, or use --runner pod.`,
    );
  }
  if (uid !== object.uid) {
    if (!uid && fs.existsSync(workDir) && fs.readdirSync(workDir).length) {
      throw new UserError(`The working folder ${workDir} exists, and is not nigari's. Move it away.`);
    }
    // Left by an earlier object of this name.
    if (uid) for (const dir of [workDir, privateDir]) fs.rmSync(dir, { recursive: true, force: true });
    fs.mkdirSync(privateDir, { recursive: true, mode: 0o700 });
    fs.writeFileSync(ownerFile, `${object.namespace} ${object.uid}`);
  }
  fs.mkdirSync(workDir, { recursive: true, mode: 0o700 });
  return {
    workDir,
    privateDir,
    stateDir: join(shared, 'state', object.namespace, object.name),
    providersDir: join(shared, 'providers'),
    contentDir: join(shared, 'content'),
  };
}
