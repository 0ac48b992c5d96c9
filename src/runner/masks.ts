// A secret that has been replaced is still in state, and so in the next plan.
import { type BlobRef, fromPrivateBlob, toPrivateBlob } from '../model/records/blobs.ts';
import { addSecrets, type Context } from './context.ts';

/** How many earlier secret values an object goes on masking. */
const rememberedSecrets = 200;

/** Masks the object's earlier secret values too. After a plan, the result is what later jobs go on masking. */
export async function recallSecrets(context: Context): Promise<BlobRef | undefined> {
  const { job, host } = context;
  const earlier = job.masks && (await host.blobs.get(job.masks));
  if (earlier) addSecrets(context, fromPrivateBlob(earlier));
  if (job.kind !== 'plan' || job.preview || !context.secrets.length) return undefined;
  const kept = context.secrets.slice(0, job.inputs.secrets.length + rememberedSecrets);
  return host.blobs.put('masks', toPrivateBlob(job.salt, kept));
}
