// What a job's Secret says of the job, as far as its own runner or the controller has said it. Any runner can write
// its own name into the label, so the controller signs which runner it chose.

import type { JobResult } from '../../model/job.ts';
import type { Claim } from '../../model/records/ledger.ts';
import type { StateReport } from '../../model/records/recovery.ts';
import { safeEqual } from '../../support/hash.ts';
import { structureIn } from '../../support/json.ts';
import type { DataResource, KubeObject } from '../api/kinds.ts';
import { annotations } from '../api/names.ts';
import { controllerKey, decode, isSigned, runnerKey, runnerOf, signatureOf } from './job-secret.ts';

/** The claim says which signatures are due, since a runner could remove them from the Secret. */
type Due = Pick<Claim, 'signedReports'>;

export const assignmentOf = (planKey: string, { metadata }: KubeObject, runner: string): string =>
  signatureOf(controllerKey(planKey, metadata.namespace), 'runner', metadata.name, runner);

function keyOfAssigned(planKey: string, { signedReports }: Due, secret: KubeObject): string | undefined {
  const { namespace, annotations: noted = {} } = secret.metadata;
  const runner = runnerOf(secret);
  const isAssigned = safeEqual(noted[annotations.assignment] ?? '', assignmentOf(planKey, secret, runner));
  return isAssigned || !signedReports ? runnerKey(planKey, namespace, runner) : undefined;
}

/** The controller writes the result of a job that it takes away. */
export function resultIn(planKey: string, claim: Due, secret: DataResource): JobResult | undefined {
  const keys = [keyOfAssigned(planKey, claim, secret), controllerKey(planKey, secret.metadata.namespace)];
  return keys.some((key) => key && isSigned(key, 'result', secret)) ? decode(secret, 'result') : undefined;
}

/** The annotations in which a runner saves its report on state, in case it dies. */
export function savingReport(key: string, jobName: string, report: StateReport): Record<string, string> {
  const text = JSON.stringify(report);
  return { [annotations.findings]: text, [annotations.findingsSeal]: signatureOf(key, 'findings', jobName, text) };
}

export function stateReportIn(planKey: string, claim: Due, secret: KubeObject): StateReport {
  const { name, annotations: noted = {} } = secret.metadata;
  const [text = '', key] = [noted[annotations.findings], keyOfAssigned(planKey, claim, secret)];
  const isSealed = key && safeEqual(noted[annotations.findingsSeal] ?? '', signatureOf(key, 'findings', name, text));
  return isSealed || !claim.signedReports ? ((structureIn(text) as StateReport | undefined) ?? {}) : {};
}
