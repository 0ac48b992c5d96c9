// Puts the files of included GitRepositories where `spec.include` says.
import type { GitRepositorySpec } from '../../model/schema/sources.ts';
import { UserError } from '../../support/errors.ts';
import type { ContentStore } from '../content-store.ts';
import { pathFault, plainPath, quoted } from '../fetch/paths.ts';
import { type Entry, isWithin, type Tree } from '../tree.ts';

/** An entry of `spec.include`, with the digest of the included source's tree. */
export type Include = NonNullable<GitRepositorySpec['include']>[number] & { digest: string };

export function includesOf({ include = [] }: GitRepositorySpec, digests: string[] = []): Include[] {
  return include.map((entry, index) => {
    const digest = digests[index];
    if (!digest) throw new Error(`The included source ${entry.repository.name} has not been fetched.`);
    return { ...entry, digest };
  });
}

/**
 * The included files by their paths in the source whose own paths are `own`. As in Flux, a file may take the place of
 * a file, but folders are never merged.
 */
export function includedFiles(includes: Include[], own: string[], store: Pick<ContentStore, 'readTree'>): Tree {
  const added = new Map<string, Entry>();
  for (const [index, { repository, fromPath = '', toPath, digest }] of includes.entries()) {
    const refuse = (field: string, fault: string) => new UserError(`spec.include[${index}].${field}: ${fault}`);
    const [from, to] = [plainPath(fromPath), plainPath(toPath || repository.name)];
    const chosen = [...store.readTree(digest)].filter(([path]) => isWithin(path, from));
    if (from && !chosen.length) {
      throw refuse(
        'fromPath',
        `${repository.name} has no ${quoted(from)}. Check the path, and what that source ignores.`,
      );
    }
    const isFile = chosen.some(([path, { kind }]) => path === from && kind !== 'folder');
    const clash = [...own, ...added.keys()].find((path) =>
      path === to ? !isFile : isWithin(path, to) || isWithin(to, path),
    );
    const fault = to.split('/').includes('.git') ? 'is inside .git' : pathFault(to);
    if (clash !== undefined || fault) {
      const why = clash === undefined ? fault : `clashes with ${quoted(clash)}`;
      throw refuse('toPath', `${quoted(to || '.')} ${why}. Choose a folder that the repository does not have.`);
    }
    for (const [path, entry] of chosen) added.set(plainPath(`${to}/${path.slice(from.length)}`), entry);
  }
  return added;
}
