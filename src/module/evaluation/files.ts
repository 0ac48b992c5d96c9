// Adds what evaluated paths name to the footprint. A path may hold a secret, so only what exists in the source is
// added. That loses nothing: a file that appears or goes changes the footprint, and with it the fingerprint.
import { posix } from 'node:path';
import { isWithin } from '../../source/tree.ts';
import { UserError } from '../../support/errors.ts';
import { addFolder, follow } from '../footprint.ts';
import { childOf, resolve } from '../symlinks.ts';
import { type Run, Unproved } from './run.ts';
import { bounds, isExact, literal, NAMES, SOURCE, setOf, text, union, type Value, wildcard } from './value.ts';

/** The start of a message about a path, such as `main.tf:3 calls file() with`. */
type Site = string;

const leaves = (site: Site) => new Unproved(`${site} a path that may leave the source`);

/** A symlink that leaves the source stops a module only if its path is certain, and these are only possible. */
function pastSymlinks<T>(site: Site, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw error instanceof UserError ? leaves(site) : error;
  }
}

function textsOf(value: Value, site: Site): string[] {
  const cause = value.find((option) => option.kind === 'unknown');
  if (cause) throw new Unproved(`${site} a path that depends on ${cause.what}`);
  return value.flatMap((option) => (option.kind === 'text' ? option.text : []));
}

/** What a path leads to in the source. With an `ending`, it stands for the files below the folder that end so. */
interface Target {
  path: string;
  kind: 'file' | 'folder' | undefined;
  ending?: string;
  site: Site;
}

function targetsOf({ trail, root }: Run, written: string, site: Site): Target[] {
  const climbsIn = (part: string) => part.split('/').includes('..');
  if (/^(\/|~(\/|$))/.test(written)) {
    if (climbsIn(written) || written.includes(SOURCE)) throw leaves(site);
    return [];
  }
  const isAbsolute = written === SOURCE || written.startsWith(`${SOURCE}/`);
  const path = isAbsolute ? `.${written.slice(1)}` : `./${root}/${written}`;
  const open = path.search(wildcard);
  if (path.includes(SOURCE) || (open >= 0 && climbsIn(path.slice(open)))) throw leaves(site);
  const known = open < 0 ? path : path.slice(0, path.lastIndexOf('/', open));
  const ending = open < 0 ? undefined : endingOf(path.split(wildcard).at(-1));
  // The two differ when `..` follows a symlink, and not every function cleans its path before it opens it.
  return [...new Set([posix.normalize(known), known])].map((each) => {
    const target = pastSymlinks(site, () => follow(trail, each));
    if (target.ends !== 'inside') throw leaves(site);
    return { path: target.path, kind: target.kind, ending, site };
  });
}

/** Only the last name counts, since the parts before it may be written in many ways. */
const endingOf = (tail = '') => (/(^|\/)\.$/.test(tail) ? '' : tail.slice(tail.lastIndexOf('/') + 1));

function addBelow({ trail }: Run, { path, kind, site }: Target, ending: string): void {
  if (kind !== 'folder') return;
  if (path === '' && !trail.folders.has('')) throw new Unproved(`${site} a path that covers the whole source`);
  pastSymlinks(site, () => addFolder(trail, path));
  trail.hints.push({ path, ending });
}

function addFile(run: Run, target: Target): void {
  if (target.ending !== undefined) addBelow(run, target, target.ending);
  else if (target.kind === 'file') for (const paths of [run.trail.files, run.trail.named]) paths.add(target.path);
}

const allTargets = (run: Run, value: Value, site: Site) =>
  textsOf(value, site).flatMap((path) => targetsOf(run, path, site));

export function readFiles(run: Run, path: Value, site: Site): void {
  for (const target of allTargets(run, path, site)) addFile(run, target);
}

export function readFolders(run: Run, path: Value, site: Site): void {
  for (const target of allTargets(run, path, site)) addBelow(run, target, '');
}

/** Returns the paths of the templates in the source. */
export function readTemplates(run: Run, path: Value, site: Site): string[] {
  const templates = allTargets(run, path, site).flatMap((target) => {
    addFile(run, target);
    if (target.ending === undefined) return [target.path];
    const names = namesBelow(run, target, target.ending, Infinity);
    if (!names) throw new Unproved(`${site} a path that may name too many templates`);
    return names.map((name) => childOf(target.path, name));
  });
  return [...new Set(templates)].flatMap((template) => {
    if (run.placed.has(template)) throw new Unproved(`${site} a template that is not from the source`);
    const target = resolve(run.trail.view, template);
    return target.ends === 'inside' && target.kind === 'file' ? target.path : [];
  });
}

/** Returns a set that holds at least the names that `fileset` gives. */
export function readFileset(run: Run, base: Value, pattern: Value, site: Site): Value {
  const patterns = textsOf(pattern, site).flatMap((each) => choicesOf(each, site));
  const names = textsOf(base, site).flatMap((folder) => {
    // The engine matches the folder's name as a pattern too.
    if (/[*?[{\\]/.test(folder)) throw new Unproved(`${site} a pattern in the folder's name`);
    run.steps += patterns.length;
    if (run.steps > bounds.steps) throw new Unproved(`${site} too many patterns`);
    return patterns.map((each) => matches(run, folder || '.', each, site));
  });
  return setOf(union(names));
}

/** Writes out each `{a,b}`, since a choice may hold a slash or `..`. */
function choicesOf(pattern: string, site: Site): string[] {
  const patterns = [pattern];
  const done: string[] = [];
  for (const next of patterns) {
    const [, before, choices, after] = /^(.*)\{([^{}]*)\}(.*)$/s.exec(next) ?? [];
    if (choices === undefined) done.push(next);
    else for (const choice of choices.split(',')) patterns.push(before + choice + after);
    if (patterns.length > bounds.listedFiles) throw new Unproved(`${site} too many patterns`);
  }
  if (done.some((each) => /\\|(^|\/)\.\.(\/|$)/.test(each)) || /\[[^\]]*[{},]/.test(pattern) || !isExact(pattern))
    throw new Unproved(`${site} a pattern that may leave its folder`);
  return done;
}

function matches(run: Run, base: string, written: string, site: Site): Value {
  const pattern = posix.join('.', written, '.').replace(/\/$/, '');
  const parts = pattern.split(/[*?[\]]/);
  const [start = ''] = parts;
  const folder = start.slice(0, start.lastIndexOf('/') + 1);
  const ending = endingOf(parts.at(-1));
  const depth = pattern.includes('**') ? Infinity : pattern.slice(folder.length).split('/').length;
  const found = targetsOf(run, `${base}/${folder}`, site).map((target) => {
    addBelow(run, target, ending);
    return target.ending === undefined ? namesBelow(run, target, ending, depth) : undefined;
  });
  if (!found.length || found.includes(undefined)) return text(folder + NAMES);
  return union(found.flatMap((names = []) => names.map((name) => literal(folder + name))));
}

/** The files in a folder, by their path from there. Gives none if they are too many, or a folder is linked in. */
function namesBelow(run: Run, { path, kind }: Target, ending: string, depth: number): string[] | undefined {
  const { view } = run.trail;
  const placed = [...run.placed].flatMap((file) =>
    isWithin(file, path) ? posix.relative(`/${path}`, `/${file}`) : [],
  );
  const names = placed.filter((name) => name.endsWith(ending));
  const folders = kind === 'folder' ? [{ name: '', level: 1 }] : [];
  for (const folder of folders) {
    for (const entry of view.list(folder.name ? childOf(path, folder.name) : path).toSorted()) {
      const name = childOf(folder.name, entry);
      const target = resolve(view, childOf(path, name));
      run.steps += 1;
      if (target.ends !== 'inside' || target.kind !== 'folder') {
        if (name.endsWith(ending) && names.push(name) > bounds.listedFiles) return undefined;
      } else if (folder.level < depth) {
        if (target.links.length) return undefined;
        folders.push({ name, level: folder.level + 1 });
      }
    }
  }
  return names;
}
