import { posix } from 'node:path';
import { UserError } from '../../../support/errors.ts';
import type { Entry } from '../../tree.ts';
import { download, type Repo } from '../download.ts';
import { type Remote, submoduleRemote } from '../url.ts';
import { type GitEntry, parseListing } from './listing.ts';
import type { Sparse } from './sparse.ts';

/** A commit of the source's repository or of a submodule. */
export interface Checkout {
  repo: Repo;
  commit: string;
  /** Where it lies in the source, with a closing slash, or `''`. */
  prefix: string;
  /** Git's name for its `.lfsconfig`. */
  lfsConfig?: string;
  /** Whether it has a `.gitattributes`, which applies even from outside a sparse checkout. */
  hasAttributes: boolean;
}

/** A file by its path in the whole source. */
export interface GitFile extends GitEntry {
  kind: Entry['kind'];
  checkout: Checkout;
}

export interface Files {
  files: GitFile[];
  /** The paths of the submodules that were not fetched. */
  submodules: string[];
}

export type OpenRepo = (remote: Remote, mountPath: string) => Repo;

const limits = { depth: 10, submodules: 500 };

/** Lists the files of a downloaded commit and, given `openSubmodule`, downloads and lists its submodules too. */
export async function listFiles(
  root: Repo,
  rootCommit: string,
  sparse: Sparse,
  openSubmodule?: OpenRepo,
): Promise<Files> {
  const files: GitFile[] = [];
  const unfetched = new Set<string>();
  let submodules = 0;

  async function walk(repo: Repo, commit: string, prefix: string, depth: number): Promise<void> {
    const args = ['ls-tree', '-r', '-l', '-z', '--full-tree', `${commit}^{commit}`];
    const entries = parseListing(await repo.git(args, { repo: repo.dir }));
    const links = entries.filter((entry) => entry.kind === 'submodule' && sparse.reaches(prefix + entry.path));
    const checkout = {
      repo,
      commit,
      prefix,
      lfsConfig: entries.find(({ path }) => path === '.lfsconfig')?.object,
      hasAttributes: entries.some(({ path }) => posix.basename(path) === '.gitattributes'),
    };
    for (const { kind, ...entry } of entries) {
      const path = prefix + entry.path;
      if (!sparse.keeps(path)) continue;
      if (kind === 'submodule') unfetched.add(path);
      else files.push({ ...entry, kind, path, checkout });
    }
    const gitmodules = entries.find((entry) => entry.path === '.gitmodules');
    if (!openSubmodule || !gitmodules || links.length === 0) return;

    const config = await repo.git(['config', '--no-includes', '-z', '--list', '--blob', gitmodules.object], {
      repo: repo.dir,
    });
    const urls = parseSubmoduleUrls(config.toString());
    for (const link of links) {
      const url = urls.get(link.path);
      // A nested checkout that was committed by accident has no URL. Flux leaves it empty too.
      if (url === undefined) continue;
      if (depth >= limits.depth || ++submodules > limits.submodules) {
        throw new UserError(
          `There are more than ${limits.submodules} submodules, or they nest more than ${limits.depth} deep. ` +
            'Remove some, or turn recurseSubmodules off.',
        );
      }
      const path = prefix + link.path;
      let submodule: Repo;
      try {
        submodule = openSubmodule(submoduleRemote(repo.remote, url), path);
        await download(submodule, { commit: link.object });
      } catch (error) {
        throw error instanceof UserError ? new UserError(`Submodule ${path}: ${error.message}`) : error;
      }
      unfetched.delete(path);
      await walk(submodule, link.object, `${path}/`, depth + 1);
    }
  }

  await walk(root, rootCommit, '', 0);
  return { files, submodules: [...unfetched] };
}

/** Reads `.gitmodules` as `config --list -z` prints it, into URLs by path. */
export function parseSubmoduleUrls(config: string): Map<string, string> {
  const paths = new Map<string, string>();
  const urls = new Map<string, string>();
  for (const record of config.split('\0')) {
    const [, name = '', key, value = ''] = /^submodule\.([^\n]+)\.(path|url)\n(.*)$/s.exec(record) ?? [];
    if (key) (key === 'path' ? paths : urls).set(name, value);
  }
  return new Map([...urls].flatMap(([name, url]) => (paths.has(name) ? [[paths.get(name) ?? '', url]] : [])));
}
