// Which version a version file's `latest`, `min-required` or partial version stands for.
import { existsSync, readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { RE2JS } from 're2js';
import semver from 'semver';
import type { EngineName, VersionChoice } from '../../model/inputs/engine.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import { condaVersions, findCondaManager } from './conda.ts';
import { identifyEngine } from './identify.ts';
import { cachedEngine, findOnPath, ownOpenTofus } from './paths.ts';
import { type LocateOptions, products } from './products.ts';
import { releasedVersions } from './release.ts';

function meets(version: string, term: string): boolean {
  const [, operator = '=', numbers, prerelease = ''] =
    /^\s*(=|!=|[<>]=?|~>)?\s*v?(\d+(?:\.\d+){0,2})(-[\w.]+)?\s*$/.exec(term) ?? [];
  if (!numbers) throw new UserError(`required_version: "${term.trim()}" is not a version constraint.`);
  const parts = numbers.split('.').map(Number);
  const bound = [...parts, 0, 0].slice(0, 3).join('.') + prerelease;
  if (operator !== '~>') return semver.cmp(version, operator as semver.Operator, bound);
  // Only the last number that is given may grow.
  return semver.gte(version, bound) && parts.slice(0, -1).every((part, at) => version.split('.')[at] === `${part}`);
}

/** As in tfenv, a prerelease counts only for a pattern that has a letter. */
export function bestVersion({ pick, pattern, constraint }: VersionChoice, versions: string[]): string | undefined {
  const regex = pattern === undefined ? undefined : RE2JS.compile(pattern);
  const wantsPrerelease = /[a-z]/i.test(pattern?.replace(/\\./g, '') ?? '') || constraint?.includes('-');
  const matching = versions.filter(
    (version) =>
      semver.valid(version) &&
      (wantsPrerelease || !semver.prerelease(version)) &&
      (regex?.matcher(version).find() ?? true) &&
      (constraint?.split(',').every((term) => meets(version, term)) ?? true),
  );
  return matching.sort(pick === 'newest' ? semver.rcompare : semver.compare)[0];
}

async function versionsAt(paths: (string | undefined)[], name: EngineName, options: LocateOptions): Promise<string[]> {
  const engines = await Promise.all(
    paths.flatMap((path) => (path && existsSync(path) ? identifyEngine(path, options).catch(() => undefined) : [])),
  );
  return engines.flatMap((engine) => (engine?.name === name ? engine.version : []));
}

function cachedVersions(name: EngineName, { cacheDir }: LocateOptions): string[] {
  const folder = dirname(dirname(cachedEngine(cacheDir, name, 'any')));
  const versions = existsSync(folder) ? readdirSync(folder) : [];
  return versions.filter((version) => existsSync(cachedEngine(cacheDir, name, version)));
}

/** Every reconcile asks for its engine, and must not ask the hosts each time. */
const listedForMs = 30_000;
const listings = new Map<string, { until: number; versions: Promise<string[]> }>();

function listing(key: string, list: () => Promise<string[]>): Promise<string[]> {
  const known = listings.get(key);
  if (known && known.until > performance.now()) return known.versions;
  const versions = list();
  listings.set(key, { until: performance.now() + listedForMs, versions });
  return versions;
}

/** The engine on the PATH if it matches, then one that nigari has installed, and only then one that it can install. */
export async function chosenVersion(name: EngineName, choice: VersionChoice, options: LocateOptions): Promise<string> {
  const { env, cacheDir } = options;
  const { title, mirrorVariable } = products[name];
  const manager = findCondaManager(env);
  const sources = [
    () => versionsAt([findOnPath(name, env)], name, options),
    async () => [...cachedVersions(name, options), ...(await versionsAt(ownOpenTofus(cacheDir), name, options))],
    async () => (manager ? listing(`${name} ${manager}`, () => condaVersions(manager, name, env)) : []),
    () => listing(`${name} ${env[mirrorVariable]}`, () => releasedVersions(name, env)),
  ];
  const failures: string[] = [];
  for (const source of sources) {
    const versions = await source().catch((error: unknown) => void failures.push(messageOf(error)));
    const best = bestVersion(choice, versions ?? []);
    if (best) return best;
  }
  const cure = 'Put one on the PATH, or set spec.engineVersion.';
  throw new UserError([`No version of ${title} matches ${choice.origin}. ${cure}`, ...failures].join('\n'));
}
