// Which file defines an object, where the commands that share a data folder have named several.
import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { displayName } from '../../manifest/findings.ts';
import type { Loaded } from '../../manifest/load.ts';
import type { Manifest } from '../../manifest/parse.ts';
import { baseDirOf, pipeFolderOf } from '../../manifest/paths.ts';
import { referencesIn } from '../../manifest/references.ts';
import { idOf, type Terraform } from '../../model/objects.ts';
import { canonicalJson } from '../../support/json.ts';
import type { Settings } from '../store/objects.ts';

/** The manifests of one `run` or `up`. */
export interface Command {
  loaded: Loaded;
  settings: Settings;
  /** Later commands have higher numbers. */
  batch: number;
}

/** What a command takes a name to stand for. */
type Definition = { file: string } & (
  | { role: 'manifest'; manifest: Manifest }
  /** The command's files leave it to an object's outputs, or name it as optional and do without it. */
  | { role: 'outputs' | 'absent' }
);

function definitionsIn({ manifests }: Loaded): Map<string, Definition> {
  const all = [...manifests.values()];
  const absent = all.flatMap((manifest) =>
    referencesIn(manifest).flatMap((ref): [string, Definition][] =>
      ref.optional ? [[idOf(ref.kind, ref), { file: manifest.file, role: 'absent' }]] : [],
    ),
  );
  const outputs = all.flatMap(({ namespace, file, content }): [string, Definition][] => {
    const name = content?.kind === 'Terraform' && content.spec.writeOutputsToSecret?.name;
    return name ? [[idOf('Secret', { namespace, name }), { file, role: 'outputs' }]] : [];
  });
  const defined = all.map((manifest): [string, Definition] => [
    manifest.id,
    { file: manifest.file, role: 'manifest', manifest },
  ]);
  return new Map([...absent, ...outputs, ...defined]);
}

/** A local module is compared by the folder that its path leads to. */
function meaningOf({ content, file }: Manifest): string {
  if (content?.kind !== 'Terraform' || content.spec.sourceRef) return canonicalJson(content);
  let path = resolve(baseDirOf(file), content.spec.path ?? '');
  try {
    path = realpathSync(path);
  } catch {
    // A missing folder is reported in the object's status.
  }
  return canonicalJson({ ...content, spec: { ...content.spec, path } });
}

/** A sentence on how the manifest goes against the definition, if it does. */
function disagreement(other: Definition | undefined, manifest: Manifest): string | undefined {
  if (!other || other.file === manifest.file) return undefined;
  const [here, there] = [displayName(manifest.file), displayName(other.file)];
  if (other.role !== 'manifest') {
    const use = other.role === 'outputs' ? 'writes outputs to it' : 'names it as optional and does not define it';
    return `${here} defines ${manifest.id}, while ${there} ${use}.`;
  }
  const differs = other.manifest.content && manifest.content && meaningOf(other.manifest) !== meaningOf(manifest);
  return differs ? `${here} and ${there} define ${manifest.id} differently.` : undefined;
}

/** How the second command's files would change what the first one's objects get. */
export function clashes(first: Loaded, second: Loaded): string[] {
  const definitions = definitionsIn(first);
  // A name that the second command's files define twice has no content there, and would get that of the first.
  const faulty = second.findings.flatMap(({ severity, object = '', file }) => {
    const other = definitions.get(object);
    const involved =
      other?.role === 'manifest' && (other.file !== file || other.file !== second.manifests.get(object)?.file);
    return severity === 'error' && involved
      ? `${object} is in ${displayName(other.file)}, and is faulty or defined twice in this command's files.`
      : [];
  });
  return [
    ...faulty,
    ...[...second.manifests.values()].flatMap((manifest) => disagreement(definitions.get(manifest.id), manifest) ?? []),
  ];
}

export interface Declared {
  manifest: Manifest;
  command: Command;
  definedTwice?: Terraform['definedTwice'];
}

/** Whether a file's definition of a name has counted before. */
type HasCounted = (id: string, file: string) => boolean;

/** The definition that counts for each name. Of the given commands, a later one wins. */
export function declarations(commands: Command[], hasCounted: HasCounted): Map<string, Declared> {
  const declared = new Map<string, Declared>();
  for (const command of commands)
    for (const manifest of command.loaded.manifests.values()) declared.set(manifest.id, { manifest, command });
  if (commands.length < 2) return declared;

  const known = commands.map((command) => ({ command, definitions: definitionsIn(command.loaded) }));
  /** The object and all that it reads. Sources may include each other in a cycle. */
  function withAllRead(object: Declared): Declared[] {
    const all = new Set([object]);
    for (const { manifest } of all) {
      for (const ref of referencesIn(manifest)) {
        const read = ref.kind !== 'Terraform' && declared.get(idOf(ref.kind, ref));
        if (read) all.add(read);
      }
    }
    return [...all];
  }
  for (const object of declared.values()) {
    if (object.manifest.kind !== 'Terraform') continue;
    const found = new Map(
      withAllRead(object)
        .flatMap((winner) => conflictsOver(winner, object, known, hasCounted))
        .map((each) => [each.message, each]),
    );
    if (found.size) object.definedTwice = [...found.values()].slice(0, 5);
  }
  return declared;
}

/** How the other commands' files go against a definition that an object gets. */
function conflictsOver(
  winner: Declared,
  object: Declared,
  known: { command: Command; definitions: Map<string, Definition> }[],
  hasCounted: HasCounted,
) {
  const { manifest } = winner;
  // The file may be the very one that the pipe is made from, and so cannot be removed.
  const once = winner.command === object.command && pipeFolderOf(manifest.file) !== undefined;
  const cure = once
    ? 'The plan follows the first, and once it is approved, this no longer holds later plans.'
    : 'The plan follows the first. Give one of them another name, remove one, or use separate --data folders.';
  return known.flatMap(({ command, definitions }) => {
    const rival = definitions.get(manifest.id);
    const isOwn = command === object.command;
    // A pipe cannot be corrected, so a conflict with it is reported only on its own objects.
    const isFile = rival?.role === 'manifest' && !pipeFolderOf(rival.file);
    // A running `up` wins over later commands too, and an edit of its files can take a name that one of them had first.
    const isEarlierFile = isFile && (command.batch < winner.command.batch || hasCounted(manifest.id, rival.file));
    const sentence = (isOwn || isEarlierFile) && disagreement(rival, manifest);
    return sentence ? { message: `${sentence} ${cure}`, once: once || undefined } : [];
  });
}
