// A file that nigari cannot parse may name any path, so the whole source counts. Once the engine has rejected that file
// too, it reads nothing else, and only an edit of the module's own files or of another input can change the result.

import type { Ledger } from '../../model/records/ledger.ts';
import type { Stamp } from '../../model/records/plan.ts';
import { differing, sourcePart } from '../fingerprint.ts';

/**
 * The stamp of the plan that has failed on one of the `unparsable` files, if these inputs differ from it only in files
 * outside the module.
 */
export function sameSyntaxError({ failure, run }: Ledger, stamp: Stamp, unparsable: string[] = []): Stamp | undefined {
  if (!run || failure?.fingerprint !== run.stamp.fingerprint) return undefined;
  const isConfirmed = failure.unparsable?.some((file) => unparsable.includes(file));
  const isUntouched = stamp.ownFiles !== undefined && stamp.ownFiles === run.stamp.ownFiles;
  const isSameOtherwise = differing(run.stamp.parts, stamp.parts).every((name) => name === sourcePart);
  return isConfirmed && isUntouched && isSameOtherwise ? run.stamp : undefined;
}
