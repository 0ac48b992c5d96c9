// Whether a pull request affects an object: whether the object's fingerprint differs with it and without it.

import type { JobInputs } from '../model/job.ts';
import type { Terraform } from '../model/objects.ts';
import type { Stamp } from '../model/records/plan.ts';
import type { TerraformSpec } from '../model/schema/terraform.ts';
import { sourcePath } from '../reconcile/files/module-extras.ts';
import { type Reader, resolveInputs } from '../reconcile/inputs/inputs.ts';
import type { Snapshot } from '../source/snapshot.ts';
import { isWithin } from '../source/tree.ts';
import { messageOf, UserError } from '../support/errors.ts';
import type { Comparison } from './commits.ts';
import { changedSpec } from './manifest-change.ts';

export type Effect =
  | { type: 'none' }
  | { type: 'error'; message: string }
  | { type: 'plan'; stamp: Stamp; inputs: JobInputs; ignored: string[]; manifest: boolean };

export async function effectOn(reader: Reader, object: Terraform, comparison: Comparison): Promise<Effect> {
  const { base, head, paths, manifests } = comparison;
  const inputsAt = (snapshot: Snapshot, spec: TerraformSpec) => {
    const resolve = async () => ({ state: 'ready' as const, snapshot, path: spec.path ?? '' });
    const home = { ...reader.home, sources: { ...reader.home.sources, resolve } };
    return resolveInputs({ ...reader, home }, { ...object, spec }, []);
  };

  try {
    const folder = sourcePath('path', '', object.spec.path ?? '');
    const touchesFolder = paths.some((path) => isWithin(path, folder));
    if (object.spec.branchPlanner?.enablePathScope && !touchesFolder) return { type: 'none' };
    const { spec, ignored } = changedSpec(object, manifests);
    // Against the commit that it started from: what its base branch has gained since is not the pull request's doing.
    const [before, after] = await Promise.all([inputsAt(base, object.spec), inputsAt(head, spec)]);
    const manifest = spec !== object.spec;
    if (after.fact.state === 'failed') {
      const failedAlready = before.fact.state === 'failed' && before.fact.message === after.fact.message;
      return failedAlready && !touchesFolder && !manifest
        ? { type: 'none' }
        : { type: 'error', message: after.fact.message };
    }
    if (after.fact.state !== 'ready' || !after.ready) return { type: 'none' };
    const { stamp } = after.fact;
    const unchanged = before.fact.state === 'ready' && before.fact.stamp.fingerprint === stamp.fingerprint;
    return unchanged && !ignored.length
      ? { type: 'none' }
      : { type: 'plan', stamp, inputs: after.ready.job, ignored, manifest };
  } catch (error) {
    if (error instanceof UserError) return { type: 'error', message: messageOf(error) };
    throw error;
  }
}
