// Finds the files that a Terragrunt unit reads: its own, includes, files that it names, and its module's.

import type { Parser } from 'web-tree-sitter';
import type { Footprint, ModuleFacts } from '../../model/inputs/module.ts';
import { isState } from '../../model/inputs/module.ts';
import type { SourceView } from '../../source/tree.ts';
import { UserError } from '../../support/errors.ts';
import type { Trail } from '../footprint.ts';
import { addFolder, follow, footprintOf, newTrail } from '../footprint.ts';
import type { Clues } from '../inspect.ts';
import { ModuleNotFound } from '../inspect.ts';
import { sensitiveOutputsAmong } from '../marks.ts';
import { remoteOutputsAmong } from '../remote-state.ts';
import { climbsOut, inSource, knownText, leavesSource, textsIn } from '../static/values.ts';
import { loadParser } from '../syntax/parser.ts';
import { entriesOf, nameOf, valuesBelow, valuesOf } from '../syntax/syntax.ts';
import { ephemeralVariables, mergedVariables } from '../variables.ts';
import type { Modules } from '../walk.ts';
import { walkModules } from '../walk.ts';
import { type Config, chainOf, newReading, type Reading } from './config.ts';
import { dependenciesOfUnit } from './dependencies.ts';
import { originalOf, readStack } from './stacks.ts';
import type { UnitConfig } from './unit.ts';
import { moduleOf, readUnit, settingOf } from './unit.ts';

/** How many units a runner's files are followed through, before it gets the whole source instead. */
const dependencyLimit = 200;

interface Traced {
  trail: Trail;
  modules: Modules;
  roams: boolean;
}

function trace(parser: Parser, view: SourceView, unit: UnitConfig, texts: string[]): Traced {
  const { dir, reading, config, generated } = unit;
  const trail = newTrail(view);
  const original = (path: string) =>
    generated?.template === undefined ? path : originalOf(path, dir, generated.template);
  function add(path: string, asFolder: boolean): void {
    const target = follow(trail, original(path));
    if (target.ends !== 'inside') return;
    if (target.kind === 'folder' && asFolder) addFolder(trail, target.path);
    else if (target.kind !== 'folder') trail.files.add(target.path);
  }
  const named = config ? chainOf(config).flatMap((each) => pathsIn(each, reading)) : [];
  for (const path of reading.files) add(path, false);
  for (const path of [...reading.folders, ...named]) add(path, true);

  const source = settingOf(unit, 'terraform', 'source');
  const module = moduleOf(unit);
  const isComputed =
    source !== undefined && knownText(source) === undefined && !/^[\w+-]+(::|:\/\/)|^[\w.-]+@/.test(String(source));
  if (isComputed) reading.unproved ??= `${original(config?.file ?? dir)}:1 has a computed terraform.source`;
  trail.unproved = reading.unproved;
  // Terragrunt copies the unit's own files over those of its module.
  const folders = [dir, module].flatMap((folder) => {
    const target = folder === undefined ? undefined : follow(trail, original(folder));
    return target?.ends === 'inside' ? target.path : [];
  });
  const modules: Modules = new Map(folders.flatMap((folder) => [...walkModules(parser, trail, folder)]));
  if (texts.some(climbsOut)) trail.unproved ??= "a variable's value has a relative path that leaves its folder";
  const hasHooks = reading.configs.some(({ root }) => valuesBelow(root, 'execute').length > 0);
  return { trail, modules, roams: hasHooks || [...modules.values()].flat().some((file) => file.roams) };
}

/** The paths in a file's inputs, hooks, arguments and generated code. Of a computed one, its folder. */
function pathsIn({ file, root, value }: Config, reading: Reading): string[] {
  const terraform = valuesOf(root, 'terraform')
    .flatMap(entriesOf)
    .filter(({ key }) => nameOf(key) !== 'source');
  const texts = textsIn(
    [...valuesOf(root, 'inputs'), ...valuesOf(root, 'generate'), ...terraform.map((entry) => entry.value)].map(value),
  );
  if (texts.some(climbsOut))
    reading.unproved ??= `${file}:1 gives the module or a hook a relative path that leaves its folder`;
  return texts
    .flatMap((text) => text.match(/\/\uE020[^\s"',;)]*/g) ?? [])
    .filter((path) => !isState(path))
    .flatMap((path) => inSource('', path.replace(/[^/]*[*?\uE021].*$/, '')) ?? []);
}

/** Terragrunt reads the configuration of each dependency too, though that cannot change this unit's plan. */
function needsOf(parser: Parser, view: SourceView, unit: UnitConfig, own: Footprint): Footprint | undefined {
  const [folders, files] = [new Set(own.folders), new Set(own.files)];
  const pending = new Set(dependenciesOfUnit(unit).map(({ dir }) => dir));
  // A stack is generated whole.
  for (const { path } of unit.generated ? readStack(newReading(parser, view), unit.generated.stack).units : [])
    pending.add(path);
  for (const dir of pending) {
    if (dir === undefined || pending.size > dependencyLimit) return undefined;
    const other = readUnit(parser, view, dir);
    if (!other) continue;
    const { trail, roams } = trace(parser, view, other, []);
    if (trail.unproved || roams || other.generated?.stack !== unit.generated?.stack) return undefined;
    for (const folder of trail.folders) folders.add(folder);
    for (const file of trail.files) files.add(file);
    for (const next of dependenciesOfUnit(other)) pending.add(next.dir);
  }
  return { folders: [...folders], files: [...files] };
}

/** Above a working folder, Terragrunt would find other files than in a checkout, and make other state keys from them. */
function refuseOutside(unit: UnitConfig): void {
  const cure = 'If it is in a folder above, make that the source: outside Git, run nigari on that folder.';
  if (unit.reading.strayInclude)
    throw new UserError(`${unit.reading.strayInclude}: the included file is not in the source. ${cure}`);
  if (leavesSource(unit.dir, settingOf(unit, 'terraform', 'source')))
    throw new UserError(`${unit.config?.file}: terraform.source is not in the source. ${cure}`);
}

export async function inspectUnit(
  view: SourceView,
  dir: string,
  texts: string[],
): Promise<ModuleFacts & { clues: Clues }> {
  const parser = await loadParser();
  const unit = readUnit(parser, view, dir);
  if (!unit) throw new ModuleNotFound(`The path "${dir}" holds no terragrunt.hcl, and no stack generates it.`);
  refuseOutside(unit);
  const { trail, modules, roams } = trace(parser, view, unit, texts);
  const footprint = footprintOf(trail);
  const needs = footprint.unproved ? undefined : tryNeeds(() => needsOf(parser, view, unit, footprint));
  const roots = [dir, moduleOf(unit)].flatMap((folder) => modules.get(folder ?? dir) ?? []);
  const ephemeral = ephemeralVariables(roots);
  const named = [...unit.reading.files];
  const all = [...modules.values()].flat();
  const isRemote = settingOf(unit, 'terraform', 'source') !== undefined && moduleOf(unit) === undefined;
  const unparsable = [...unit.reading.unparsable, ...trail.unparsable];
  return {
    dir,
    footprint,
    unparsable: unparsable.length ? unparsable : undefined,
    needs,
    roams: roams || !needs || undefined,
    variables: mergedVariables(roots),
    remoteOutputs: remoteOutputsAmong(all),
    callsRemote: isRemote || all.some((file) => file.callsRemote) || undefined,
    ephemeral: ephemeral.length ? ephemeral : undefined,
    sensitiveOutputs: sensitiveOutputsAmong(roots),
    // Only the runner sees the code that `init` depends on.
    initKey: '',
    clues: {
      hints: trail.hints,
      named: named.filter((path) => view.kind(path)),
      opaque: Boolean(unit.reading.unproved),
      warnings: [...trail.warnings],
    },
  };
}

/** A fault in another unit is that unit's to report. */
function tryNeeds(find: () => Footprint | undefined): Footprint | undefined {
  try {
    return find();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
