// nigari reads manifests as they are. This finds the kustomizations under which they would be different.

import * as fs from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { listSome } from '../../plan/describe.ts';
import { isRecord, leavesOf, toJson } from '../../support/json.ts';
import { shellWord } from '../../support/process/shell.ts';
import type { Finding } from '../findings.ts';
import type { Manifest } from '../parse.ts';
import { readDocuments, yamlLimits } from '../yaml.ts';
import { type Fields, fieldsChanging, listAt, patchesIn } from './changes.ts';

const fileNames = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export const isKustomization = (path: string): boolean => fileNames.includes(basename(path));

/** All paths are real ones. */
export interface Reading {
  /** The objects that were read, by file. */
  loaded: Map<string, Manifest[]>;
  /** The kustomizations that were named, or are in a folder that was. */
  found: string[];
  /** The files and folders that were named. */
  named: string[];
  objectsIn(file: string): Manifest[];
}

/** What kustomize would fail on counts as empty here: it says so itself. */
function orNothing<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

const valuesIn = (bytes: Uint8Array) =>
  readDocuments(bytes).flatMap((document) => ('value' in document ? [document.value] : []));

function valuesAt(file: string): unknown[] {
  const stat = fs.statSync(file);
  return stat.isFile() && stat.size <= yamlLimits.bytes ? valuesIn(fs.readFileSync(file)) : [];
}

const kustomizationIn = (folder: string) =>
  fileNames.map((name) => join(folder, name)).find((file) => fs.existsSync(file));

interface Kustomization {
  file: string;
  fields: Fields;
  files: string[];
  bases: string[];
  components: string[];
  remote: string[];
}

function readKustomization(file: string): Kustomization | undefined {
  const [fields] = orNothing(() => valuesAt(file));
  // Flux has a kind of the same name, which is often in a file of this name.
  if (!isRecord(fields) || !String(fields.apiVersion ?? 'kustomize.config.').startsWith('kustomize.config.'))
    return undefined;
  const read: Kustomization = { file, fields, files: [], bases: [], components: [], remote: [] };
  for (const field of ['resources', 'bases', 'components']) {
    for (const entry of listAt(fields, field).map(String)) {
      const [path] = orNothing(() => [fs.realpathSync(resolve(dirname(file), entry))]);
      const inner = path && kustomizationIn(path);
      if (inner) (field === 'components' ? read.components : read.bases).push(inner);
      else if (path) read.files.push(path);
      else if (/:\/\/|^git@|^[\w.-]+\.[a-z]+\/.+\//.test(entry)) read.remote.push(field);
    }
  }
  return read;
}

/** The folders with the files that a kustomization names in any field, and those of the kustomizations among them. */
export function foldersOfKustomization(dir: string): string[] {
  const folders = new Set([dir]);
  for (const folder of folders) {
    const file = kustomizationIn(folder);
    for (const text of leavesOf(file ? orNothing(() => valuesAt(file)) : [])) {
      // A generator names a file as `key=path`.
      const [path] = orNothing(() => [fs.realpathSync(resolve(folder, text.replace(/^[^=]*=/, '')))]);
      if (path) folders.add(fs.statSync(path).isDirectory() ? path : dirname(path));
    }
  }
  return [...folders];
}

/** Those in the folders above a path, up to the root of its repository. */
function kustomizationsAbove(path: string): string[] {
  const folder = dirname(path);
  if (folder === path || fs.existsSync(join(path, '.git'))) return [];
  return [kustomizationIn(folder) ?? [], kustomizationsAbove(folder)].flat();
}

export function checkKustomizations({ loaded, found, named, objectsIn }: Reading): Finding[] {
  const read = new Map<string, Kustomization | undefined>();
  /** It and all that it includes. */
  function closureOf(root: string): Kustomization[] {
    const files = new Set([root]);
    for (const file of files) {
      if (!read.has(file)) read.set(file, readKustomization(file));
      const { bases = [], components = [] } = read.get(file) ?? {};
      for (const inner of [...bases, ...components]) files.add(inner);
    }
    return [...files].flatMap((file) => read.get(file) ?? []);
  }
  const filesOf = (root: string) => [...new Set(closureOf(root).flatMap(({ files }) => files))];
  const patchFilesOf = ({ file, fields }: Kustomization) =>
    patchesIn(fields).flatMap(({ path }) =>
      path ? orNothing(() => [fs.realpathSync(resolve(dirname(file), path))]) : [],
    );

  /** The fields that change objects which were read, with those objects. */
  function changesBy({ file, fields, components }: Kustomization): [field: string, id: string][] {
    const objects = filesOf(file).flatMap((path) => loaded.get(path) ?? []);
    if (!objects.length) return [];
    // A component acts on the objects of the kustomization that includes it.
    return [{ file, fields }, ...components.flatMap(closureOf)].flatMap((each) => {
      const patches = patchesIn(each.fields).map((patch) => ({
        ...patch,
        bodies: orNothing(() =>
          patch.path ? valuesAt(resolve(dirname(each.file), patch.path)) : valuesIn(Buffer.from(patch.text ?? '')),
        ),
      }));
      return objects.flatMap((object) =>
        fieldsChanging(each.fields, patches, object).map((field): [string, string] => [field, object.id]),
      );
    });
  }

  /** The fields that add objects. Beside no manifest of nigari's, only a Secret or ConfigMap that one of them names counts. */
  function additionsBy(root: string): string[] {
    const concerned = filesOf(root).some((file) => orNothing(() => objectsIn(file)).length);
    const isNamed = (entry: unknown) =>
      isRecord(entry) &&
      [...loaded.values()].flat().some(({ document }) => toJson(document.spec).includes(`"${entry.name}"`));
    return closureOf(root).flatMap(({ fields, remote }) => [
      ...remote.map((field) => `remote ${field}`),
      ...['secretGenerator', 'configMapGenerator', 'generators', 'helmCharts'].filter((field) =>
        listAt(fields, field).some((entry) => concerned || isNamed(entry)),
      ),
    ]);
  }

  const included = new Set(
    found.flatMap((root) =>
      closureOf(root)
        .slice(1)
        .map(({ file }) => file),
    ),
  );

  function differencesOf(root: string): string[] {
    const all = closureOf(root);
    if (all[0]?.file !== root) return [];
    const folder = dirname(root);
    const some = (items: string[]) => listSome([...new Set(items)], 5);
    const shown = (files: string[]) => some(files.map((file) => relative(folder, file)));
    const holdsObjects = (file: string) => Boolean(loaded.get(file)?.length);
    const changes = all.flatMap(changesBy);
    const patches = all.flatMap(patchFilesOf).filter(holdsObjects);
    const differences = [
      changes.length && `change ${some(changes.map(([, id]) => id))} (${some(changes.map(([field]) => field))})`,
      patches.length && `take ${shown(patches)} as a patch, not as an object`,
    ];
    // A user who names only a part of a kustomization does not expect the rest to be read.
    if (found.includes(root)) {
      const listed = new Set([...filesOf(root), ...patches, ...named]);
      const isInside = (path: string) => all.some(({ file }) => path.startsWith(dirname(file) + sep));
      const omitted = [...loaded.keys()].filter((file) => holdsObjects(file) && !listed.has(file) && isInside(file));
      const unread = filesOf(root).filter((file) => !loaded.has(file) && orNothing(() => objectsIn(file)).length);
      const additions = additionsBy(root);
      differences.push(
        omitted.length && `leave out ${shown(omitted)}`,
        unread.length && `also read ${shown(unread)}`,
        additions.length && `add objects (${some(additions)})`,
      );
    }
    return differences.filter((difference) => typeof difference === 'string');
  }

  // Of those that include each other, only the outermost is reported.
  const outermost = found.filter((file) => !included.has(file));
  const above = named.flatMap(kustomizationsAbove).filter((file) => !found.includes(file));
  return [...new Set([...outermost, ...above])].flatMap((file): Finding[] => {
    const differences = differencesOf(file);
    if (!differences.length) return [];
    const folder = relative(process.cwd(), dirname(file)) || '.';
    const message = `nigari does not apply a kustomization, and this one would ${differences.join('; and ')}. To use it: -k ${shellWord(folder)}`;
    return [{ severity: 'warning', file, line: 1, message }];
  });
}
