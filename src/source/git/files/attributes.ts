// Applies the conversions of `.gitattributes`, such as line endings, as a checkout would.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout, GitFile } from './walk.ts';

export interface Attributes {
  lfs: boolean;
  /** The attributes that decide the content, if a checkout may give another than the blob's. */
  conversion?: string;
}

/** These override the machine's Git configuration, so that the result is the same everywhere. */
const settings = [
  'autocrlf=false',
  'eol=lf',
  'attributesFile=/dev/null',
  'protectNTFS=false',
  'splitIndex=false',
].flatMap((setting) => ['-c', `core.${setting}`]);

const names = ['filter', 'text', 'crlf', 'eol', 'ident', 'working-tree-encoding'];

const pathsOf = (files: GitFile[], { prefix }: Checkout) =>
  files.map(({ path }) => `${path.slice(prefix.length)}\0`).join('');

/** The attributes of files of one checkout, in their order. It leaves the commit in the repository's index. */
export async function readAttributes(checkout: Checkout, files: GitFile[]): Promise<Attributes[]> {
  const { git, dir } = checkout.repo;
  await git([...settings, 'read-tree', checkout.commit], { repo: dir });
  const args = [...settings, 'check-attr', '--cached', '--stdin', '-z', ...names];
  // Each record is a path, a name and a value.
  const fields = (await git(args, { repo: dir, input: pathsOf(files, checkout) })).toString().split('\0');
  return files.map((_, index) => {
    const [filter, ...values] = names.map((_, at) => fields[3 * (index * names.length + at) + 2]);
    const [, , eol, ident, encoding = ''] = values;
    const converts = eol === 'crlf' || ident === 'set' || !['unspecified', 'unset'].includes(encoding);
    return { lfs: filter === 'lfs', conversion: converts ? values.join(' ') : undefined };
  });
}

/** Converts files after `readAttributes`, and calls `take` for each with the file that holds the result. */
export async function convert(
  checkout: Checkout,
  files: GitFile[],
  take: (file: GitFile, written: string) => void,
): Promise<void> {
  const { git, dir } = checkout.repo;
  const [workTree, info] = [join(dir, 'converted'), join(dir, 'info')];
  for (const folder of [workTree, info]) mkdirSync(folder, { recursive: true });
  // Filters are turned off, because they would run programs. This file overrides the repository's attributes.
  writeFileSync(join(info, 'attributes'), '* -filter\n');
  // With --temp, no name from the repository reaches the file system.
  const args = [...settings, `--work-tree=${workTree}`, 'checkout-index', '--temp', '--stdin', '-z'];
  const records = (await git(args, { repo: dir, input: pathsOf(files, checkout) })).toString().split('\0');
  files.forEach((file, index) => {
    const written = join(workTree, records[index]?.split('\t')[0] ?? '');
    take(file, written);
  });
  for (const folder of [workTree, info]) rmSync(folder, { recursive: true });
}
