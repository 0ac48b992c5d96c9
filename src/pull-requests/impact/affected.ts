// A pull request affects an object if the object's fingerprint at its head differs from that at its merge base.

import type { JobInputs } from '../../model/job.ts';
import type { Terraform } from '../../model/objects.ts';
import type { Stamp } from '../../model/records/plan.ts';
import type { TerraformSpec } from '../../model/schema/terraform.ts';
import { hasVanished, proposedIn } from '../../model/sets.ts';
import { plannedInputs } from '../../reconcile/downstream/planned-inputs.ts';
import { sourcePath } from '../../reconcile/files/module-extras.ts';
import type { Upstream } from '../../reconcile/graph/upstream.ts';
import { resolvePhase, withPhase } from '../../reconcile/inputs/environment.ts';
import { resolveInputs } from '../../reconcile/inputs/inputs.ts';
import type { Reader } from '../../reconcile/inputs/reader.ts';
import type { Snapshot } from '../../source/snapshot.ts';
import { isWithin } from '../../source/tree.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import type { Comparison } from './commits.ts';
import { changedSpec } from './manifest-change.ts';
import type { SetChange } from './set-change.ts';
import { previewOfMember } from './set-change.ts';

/** `ignored` lists changed fields that a preview may not use. `manifest` is whether the object's own manifest changes. */
export type Impact =
  | { type: 'none' }
  | { type: 'error'; message: string }
  | { type: 'deferred'; reason: string }
  | { type: 'plan'; stamp: Stamp; inputs: JobInputs; ignored: string[]; manifest: boolean; open?: string[] };

function isAbsent({ view }: Snapshot, path: string): boolean {
  const kinds = path.split('/').map((_, index, parts) => view.kind(parts.slice(0, index + 1).join('/')));
  return !kinds.at(-1) && !kinds.includes('symlink');
}

/** `upstream` are the objects above it whose outputs the pull request changes. */
export async function impactOn(
  reader: Reader,
  object: Terraform,
  comparison: Comparison,
  ofSet?: SetChange,
  upstream?: Upstream,
): Promise<Impact> {
  const { base, head, paths, manifests } = comparison;
  const inputsAt = (through: Reader, snapshot: Snapshot, spec: TerraformSpec) => {
    const resolve = async () => ({ state: 'ready' as const, snapshot, path: spec.path ?? '' });
    const home = { ...through.home, sources: { ...through.home.sources, resolve } };
    return resolveInputs({ ...through, home }, { ...object, spec }, []);
  };

  /** For an object whose other inputs cannot be read, such as one that lacks a Secret. */
  async function hasSameFiles({ sourceRef, path, watchPaths = [], tfVarsFiles = [], terragrunt }: TerraformSpec) {
    // Variable files are only watched: one that is encrypted cannot be read without its key.
    const spec = { sourceRef, path, terragrunt, watchPaths: [...watchPaths, ...tfVarsFiles] };
    const versionAt = async (snapshot: Snapshot) => {
      const { fact } = await inputsAt(reader, snapshot, spec);
      return fact.state === 'ready' ? fact.stamp.fingerprint : undefined;
    };
    // If not even its files are known, it may be affected.
    const version = await versionAt(base);
    return version !== undefined && version === (await versionAt(head));
  }

  try {
    const folder = sourcePath('path', '', object.spec.path ?? '');
    const touchesFolder = paths.some((path) => isWithin(path, folder));
    if (object.spec.branchPlanner?.enablePathScope && !touchesFolder) return { type: 'none' };
    const member = ofSet && previewOfMember(object, ofSet, comparison);
    if (!member && (ofSet || proposedIn(object) || hasVanished(object))) return { type: 'none' };
    const { spec, ignored = [] } = member ?? changedSpec(object, manifests);
    if (member?.snapshot === base) await comparison.verifyBase();
    // The base is the merge base, so that later commits to the base branch do not count as this pull request's.
    const atHead = (through: Reader) => inputsAt(through, member?.snapshot ?? head, spec);
    const [before, after] = await Promise.all([
      inputsAt(reader, base, object.spec),
      plannedInputs(reader, { ...object, spec }, upstream, atHead),
    ]);
    const manifest = !member && spec !== object.spec;
    if (after.type === 'failed') {
      const failedAlready = before.fact.state === 'failed' && before.fact.message === after.message;
      const isUntouched = failedAlready && !touchesFolder && !manifest && !member?.isAffected;
      // A pull request may be older than the object's folder.
      const isUnrelated = isUntouched && (isAbsent(head, folder) || (await hasSameFiles(object.spec)));
      return isUnrelated ? { type: 'none' } : { type: 'error', message: after.message };
    }
    if (after.type === 'deferred') return after;
    if (after.type === 'fetching') return { type: 'error', message: 'Its inputs could not be read.' };
    const { stamp } = after;
    const unchanged = before.fact.state === 'ready' && before.fact.stamp.fingerprint === stamp.fingerprint;
    if (unchanged && !after.mayReadMore && !ignored.length && !member?.isAffected) return { type: 'none' };
    const job = upstream ? after.ready.job : { ...after.ready.job, planned: undefined };
    const inputs = withPhase(job, await resolvePhase(object, 'preview', job.env, reader.home.objects.data));
    return { type: 'plan', stamp, inputs, ignored, manifest, open: upstream && after.open };
  } catch (error) {
    if (error instanceof UserError) return { type: 'error', message: messageOf(error) };
    throw error;
  }
}
