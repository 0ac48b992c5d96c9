// A plan's text, for somebody who may not read Secrets.
import { setTimeout } from 'node:timers/promises';
import type { ObjectName } from '../../model/objects.ts';
import type { BlobRef } from '../../model/records/blobs.ts';
import { emptyLedger } from '../../model/records/ledger.ts';
import { UserError } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import { type Api, isStatus } from '../api/api.ts';
import { kinds } from '../api/kinds.ts';
import { expand } from '../records/chunks.ts';
import { anyLedgerIn, latestRunOf, type RunResource } from '../records/run-resource.ts';
import { copyOf, type PlanResource, waitingTexts } from './resource.ts';

const copyingMs = 10_000;

export async function readPlanText(api: Api, object: ObjectName, ref: BlobRef): Promise<Buffer> {
  const refusal = (why: string) =>
    new UserError(`${why} Read it in the console, or with "get" on secrets in ${object.namespace}.`);
  const copy = () =>
    api.get<PlanResource>(kinds.TerraformPlan, copyOf(object, ref)).catch((error: unknown) => {
      if (!isStatus(error, 403)) throw error;
      throw new UserError(
        `Reading plans is forbidden for you: it takes "get" on terraformplans in ${object.namespace}, as in the roles nigari-approver and nigari-editor, or on secrets.`,
      );
    });

  for (const deadline = Date.now() + copyingMs; Date.now() < deadline; await setTimeout(200)) {
    const found = await copy();
    if (found && !found.spec?.text) throw refusal('The text of this plan is too large for a TerraformPlan.');
    if (found) {
      const text = await expand(Buffer.from(found.spec?.text ?? '', 'base64')).catch(() => undefined);
      if (text && sha256(text) === ref.hash) return text;
      throw refusal(`TerraformPlan ${found.metadata.name} is not this plan's text. Delete it to have it made again.`);
    }
    const ledger = anyLedgerIn(await api.get<RunResource>(kinds.TerraformRun, latestRunOf(object))) ?? emptyLedger;
    const isComing = ledger.claim || waitingTexts(ledger).some(({ hash }) => hash === ref.hash);
    if (!isComing) throw refusal('This plan no longer waits, so its text is only in a Secret.');
  }
  throw refusal(
    'No controller has copied this plan to a TerraformPlan. Check that one runs, and that the CRD is installed.',
  );
}
