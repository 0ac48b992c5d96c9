// What the names on a folder's path say about it.

const examples = /^_?(examples?|samples?|snippets)$/;
const fixtures = /^_*(tests?|testdata|test[-_](data|cases|fixtures)|fixtures?|e2e)_*$/;
const libraries = /^_?(modules|wrappers|(tf|terraform)[-_]modules)$/;
const environments = /^(dev(elopment)?|prod(uction)?|prd|stag(e|ing)|stg|qa|uat|preprod|sandbox)$/;
const environmentFolders = /^(envs?|environments?|live|stages|accounts)$/;

export interface NameClues {
  /** Its code has a backend. */
  hasBackend: boolean;
  /** It has a backend or a provider block, or is a unit. */
  mayBeRoot: boolean;
  /** The names beside a folder on the path, which is given by its depth from 0. */
  siblingsAt(depth: number): string[];
}

/** Why a path, given by its names, is no root module. `asked` are the names that an `include` pattern spells out. */
export function reasonByName(
  names: string[],
  { hasBackend, mayBeRoot, siblingsAt }: NameClues,
  asked: ReadonlySet<string>,
): string | undefined {
  for (const [depth, written] of names.entries()) {
    const name = written.toLowerCase();
    if (asked.has(written)) continue;
    if (examples.test(name)) return 'it is an example';
    if (libraries.test(name) && !mayBeRoot) return `it is in ${written}, and has no backend or provider block`;
    // `test` is the name of an environment, too.
    const isEnvironment = () =>
      hasBackend ||
      environmentFolders.test(names[depth - 1] ?? '') ||
      siblingsAt(depth).some((other) => environments.test(other));
    if (fixtures.test(name) && !(name === 'test' && isEnvironment())) return 'it is a test fixture';
  }
  return undefined;
}
