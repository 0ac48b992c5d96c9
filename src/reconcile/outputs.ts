import type { Outputs } from '../model/job.ts';
import type { DataObject, Terraform } from '../model/objects.ts';
import { Failure } from '../model/problem.ts';
import { fromPrivateBlob } from '../model/records/blobs.ts';
import type { Ledger } from '../model/records/ledger.ts';
import type { OutputsFact } from '../plan/facts.ts';
import { withMarks } from '../plan/ledger/hidden-outputs.ts';
import { holdsOutputs, outputsSecret } from '../plan/outputs.ts';
import type { Home } from './ports.ts';

export interface OutputsView {
  fact: OutputsFact;
  /** The Secret to write, or without content to delete, when it is outdated. */
  write?: { name: string; secret?: DataObject };
}

/** Compares the outputs Secret with the outputs on record. */
export async function observeOutputs(home: Home, object: Terraform, ledger: Ledger): Promise<OutputsView> {
  const name = object.spec.writeOutputsToSecret?.name;
  if (!name || object.deletion || !ledger.outputs) return { fact: { state: 'unwanted' } };
  const stored = await home.records.readBlob(object, ledger.outputs.blob);
  if (!stored) return { fact: { state: 'lost' } };
  try {
    const outputs = withMarks(fromPrivateBlob<Outputs>(stored), ledger);
    const existing = await home.objects.data('Secret', { namespace: object.namespace, name });
    const isDestroyed = ledger.baseline?.stamp.destroy;
    const secret = outputsSecret(object, outputs, isDestroyed);
    if (isDestroyed && !Object.keys(secret?.data ?? {}).length)
      return existing?.owner === object.uid
        ? { fact: { state: 'outdated' }, write: { name } }
        : { fact: { state: 'unwanted' } };
    if (!secret || (!existing && !Object.keys(secret.data).length)) return { fact: { state: 'unwanted' } };
    const conflict = existing && home.objects.outputsConflict(object, existing);
    if (conflict) throw new Failure('OutputsWritingFailed', `Secret ${object.namespace}/${name} ${conflict}.`);
    if (holdsOutputs(existing, secret)) return { fact: { state: 'published' } };
    return { fact: { state: 'outdated' }, write: { name, secret } };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { fact: { state: 'failed', message: error.message } };
  }
}
