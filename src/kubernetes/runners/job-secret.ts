// A job travels in a Secret, the one thing that both the controller and a runner's role can write. So can every other
// runner in the namespace. Job and result are therefore signed with a key that only the controller and the one
// runner have.

import { gunzipSync, gzipSync } from 'node:zlib';
import type { Job, JobResult } from '../../model/job.ts';
import type { Problem } from '../../model/problem.ts';
import { keyedHash, safeEqual, sha256 } from '../../support/hash.ts';
import type { DataResource, KubeObject } from '../api/kinds.ts';
import { annotations, labels } from '../api/names.ts';

/** A job only moves forward, and each move is a compare-and-swap. */
export type Phase = 'queued' | 'running' | 'applying' | 'done';

export const phaseOf = ({ metadata }: KubeObject) => metadata.annotations?.[annotations.phase] as Phase | undefined;

export const runnerOf = ({ metadata }: KubeObject): string => metadata.labels?.[labels.runner] ?? '';

export const isReserved = ({ metadata }: KubeObject): boolean => Boolean(metadata.annotations?.[annotations.reserved]);

export const aftermathOf = ({ metadata }: KubeObject): string | undefined =>
  metadata.annotations?.[annotations.aftermath];

export const altered: Problem = { reason: 'RunnerLost', message: "The job's Secret was deleted or altered." };

export const runnerKey = (planKey: string, namespace: string, runner: string): string =>
  keyedHash(planKey, 'runner', namespace, runner);

/** The key that no runner has. */
export const controllerKey = (planKey: string, namespace: string): string => runnerKey(planKey, namespace, '');

type Part = 'job' | 'result';

export const encode = (value: Job | JobResult): string => gzipSync(JSON.stringify(value)).toString('base64');

export const signatureOf = (key: string, part: Part | 'runner' | 'findings', jobName: string, text: string): string =>
  Buffer.from(keyedHash(key, part, jobName, sha256(text)), 'hex').toString('base64');

export const isSigned = (key: string, part: Part, { metadata, data = {} }: DataResource): boolean =>
  safeEqual(data[`${part}.seal`] ?? '', signatureOf(key, part, metadata.name, data[part] ?? ''));

export function decode<P extends Part>(
  { data }: DataResource,
  part: P,
): (P extends 'job' ? Job : JobResult) | undefined {
  try {
    return JSON.parse(gunzipSync(Buffer.from(data?.[part] ?? '', 'base64'), { maxOutputLength: 2 ** 27 }).toString());
  } catch {
    return undefined;
  }
}

export const logOf = (secret: DataResource | undefined): string =>
  Buffer.from(secret?.data?.log ?? '', 'base64').toString();

/** The merge patch that ends a job. It drops the job's inputs, and keeps its log. */
export function ending(key: string, name: string, result: JobResult, hasUnsavedState = false) {
  const encoded = encode(result);
  const failed = result.outcome.type === 'failed' && result.outcome.reason !== 'Cancelled';
  const aftermath = hasUnsavedState ? 'unsaved' : failed ? 'failed' : null;
  return {
    metadata: { annotations: { [annotations.phase]: 'done', [annotations.aftermath]: aftermath } },
    data: {
      job: null,
      'job.seal': null,
      'job.origin': null,
      result: encoded,
      'result.seal': signatureOf(key, 'result', name, encoded),
    },
  };
}

export const isCancelled = ({ metadata }: KubeObject): boolean => Boolean(metadata.annotations?.[annotations.cancel]);
