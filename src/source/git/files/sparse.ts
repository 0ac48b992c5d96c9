// A GitRepository's `sparseCheckout`. Unlike Git's cone mode and as in Flux, it keeps no file from the folders above.
import { UserError } from '../../../support/errors.ts';
import { plainPath, quoted } from '../../fetch/paths.ts';
import { isWithin } from '../../tree.ts';

export function sparseFilter(sparseCheckout: string[] = []) {
  const folders = sparseCheckout.length ? sparseCheckout.map(plainPath) : [''];
  return {
    keeps: (path: string) => folders.some((folder) => isWithin(path, folder)),
    /** Whether a submodule is in one of the folders, or holds one. */
    reaches: (path: string) => folders.some((folder) => isWithin(path, folder) || isWithin(folder, path)),
    refuseMissing(paths: string[]): void {
      const missing = folders.find((folder) => folder && !paths.some((path) => isWithin(path, folder)));
      if (missing === undefined) return;
      throw new UserError(
        `spec.sparseCheckout: the repository has no folder ${quoted(missing)}. Correct or remove it.`,
      );
    },
  };
}

export type Sparse = ReturnType<typeof sparseFilter>;
