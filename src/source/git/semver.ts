import semver from 'semver';
import { UserError } from '../../support/errors.ts';

const operatorAliases: Record<string, string> = { '=>': '>=', '=<': '<=', '~>': '~', '!=': '=' };
const termPattern = /^(!=|[<>]=?|=[<>]?|~>?|\^)?v?((?:\d+|[xX*])(?:\.(?:\d+|[xX*])){0,2})(-[\w.-]+)?(?:\+[\w.-]+)?$/;

/**
 * Compiles a range in the dialect of Masterminds/semver, which Flux uses. It differs from npm's in having commas and
 * `!=`, and in that one prerelease in an alternative admits the prereleases of every version.
 */
export function parseRange(range: string): (version: string) => boolean {
  const invalid = () =>
    new UserError(`ref.semver ${JSON.stringify(range)} is not a version range. Write one such as ">=1.2.0, <2.0.0".`);

  function parseTerm(text: string) {
    const [, operator = '', numbers, prerelease = ''] = termPattern.exec(text) ?? [];
    if (!numbers) throw invalid();
    const padded = [...numbers.split('.'), 'x', 'x'].slice(0, 3).join('.');
    const comparator = `${operatorAliases[operator] ?? operator}${padded}${prerelease}`;
    if (semver.validRange(comparator) === null) throw invalid();
    return { comparator, negated: operator === '!=', prerelease: prerelease !== '' };
  }

  const alternatives = range.split('||').map((alternative) =>
    alternative
      .trim()
      .replace(/\s+/g, ' ')
      .replace(/([^ ,]+) - ([^ ,]+)/g, '>=$1 <=$2')
      .replace(/([<>=~^]) /g, '$1')
      .split(/ ?, ?| /)
      .map(parseTerm),
  );
  return (version) =>
    alternatives.some(
      (terms) =>
        (semver.prerelease(version) === null || terms.some((term) => term.prerelease)) &&
        terms.every((term) => semver.satisfies(version, term.comparator, { includePrerelease: true }) !== term.negated),
    );
}

/** The highest full versions that `accepts` takes. There are several when they differ only in a `v` or build metadata. */
export function highestTags(tags: string[], accepts: (version: string) => boolean): string[] {
  const matching = tags.filter((tag) => semver.valid(tag) !== null && accepts(tag)).sort(semver.rcompare);
  const [highest] = matching;
  return highest === undefined ? [] : matching.filter((tag) => semver.eq(tag, highest));
}
