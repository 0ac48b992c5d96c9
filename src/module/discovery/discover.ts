// Finds the root modules and Terragrunt units of a source. It reads files, and runs nothing.

import { posix } from 'node:path';
import { stackFile, unitFiles } from '../../model/inputs/terragrunt.ts';
import type { PassedOver } from '../../model/sets.ts';
import { folderFile } from '../../model/sets.ts';
import type { Snapshot } from '../../source/snapshot.ts';
import { localFileOf, statePlace } from '../static/state-place.ts';
import { knownText, textsIn } from '../static/values.ts';
import { folderOf } from '../symlinks.ts';
import { loadParser } from '../syntax/parser.ts';
import { contains } from '../syntax/syntax.ts';
import { newReading } from '../terragrunt/config.ts';
import { dependenciesOfUnit } from '../terragrunt/dependencies.ts';
import type { Stack } from '../terragrunt/stacks.ts';
import { originalOf, readStack } from '../terragrunt/stacks.ts';
import type { UnitConfig } from '../terragrunt/unit.ts';
import { moduleOf, readUnit, settingOf } from '../terragrunt/unit.ts';
import type { ModuleCode, StateRead } from './modules.ts';
import { readModuleCode } from './modules.ts';
import { reasonByName } from './names.ts';
import { foldersWithCode } from './walk.ts';

export interface Root {
  /** In the source. */
  dir: string;
  isUnit: boolean;
  /** The type of its own backend. */
  backend?: string;
  /** Names its state, where the code proves which that is. */
  place?: string;
  /** Where the bare engine would keep its state, if that is a file with a relative path. */
  localFile?: string;
  /** The states that it reads. */
  reads: StateRead[];
  /** The folders of the units that it depends on. */
  after: string[];
  /** The files that a unit includes or reads. They need not exist. */
  uses: string[];
  /** For a unit that a stack generates: its path from the stack's folder. */
  pathInStack?: string;
  warnings: string[];
}

export interface Discovery {
  roots: Root[];
  passedOver: PassedOver[];
  /** The folders that have code, whether or not they are roots. */
  present: Set<string>;
  /** The folders of stacks that may have more units than were found. */
  incomplete: string[];
}

interface Folder {
  code?: ModuleCode;
  unit?: UnitConfig;
}

/** Only folders below `base` are looked at. `asked` are names, such as `examples`, that are no reason to pass one over. */
export async function discover(
  snapshot: Snapshot,
  base: string,
  asked: ReadonlySet<string> = new Set(),
): Promise<Discovery> {
  const parser = await loadParser();
  const { view } = snapshot;
  const { folders: listed, passedOver } = foldersWithCode(snapshot, base);
  const folders = new Map<string, Folder>();
  const stacks = new Map<string, Stack>();
  for (const [dir, names] of listed) {
    const isUnit = names.some((name) => unitFiles.includes(name));
    folders.set(dir, {
      code: readModuleCode(parser, view, dir),
      unit: isUnit ? readUnit(parser, view, dir) : undefined,
    });
    if (names.includes(stackFile)) stacks.set(dir, readStack(newReading(parser, view), dir));
  }

  function byName(dir: string, { code, unit }: Folder): string | undefined {
    const names = dir.slice(base.length).split('/').filter(Boolean);
    const hasBackend = Boolean(code?.backend || (unit && settingOf(unit, 'remote_state')));
    const siblingsAt = (depth: number) =>
      view.list(posix.join('.', base, ...names.slice(0, depth)).replace(/^\.$/, ''));
    return reasonByName(
      names,
      { hasBackend, mayBeRoot: Boolean(unit || code?.backend || code?.configuresProvider), siblingsAt },
      asked,
    );
  }

  const templates = new Map(
    [...stacks].flatMap(([dir, stack]) => stack.templates.map((template) => [template, dir] as const)),
  );
  for (const [dir, stack] of stacks) {
    const reason = templates.has(dir) ? usedAs('a template of the stack', templates.get(dir)) : byName(dir, {});
    passedOver.push(...(reason ? [{ path: dir, reason }] : stack.unlisted));
    for (const generated of reason ? [] : stack.units)
      folders.set(generated.path, { unit: readUnit(parser, view, generated.path, generated) });
  }

  const uses = usesAmong(folders, byName);
  const roots: Root[] = [];
  for (const [dir, folder] of folders) {
    if (!folder.code && !folder.unit) continue;
    const reason = templates.has(dir)
      ? usedAs('a template of the stack', templates.get(dir))
      : (uses.get(dir) ?? byName(dir, folder) ?? (folder.unit && unitReason(folder.unit, Boolean(folder.code))));
    if (reason) passedOver.push({ path: dir, reason });
    else
      roots.push(
        rootOf(
          dir,
          folder,
          (other) =>
            folders.get(other)?.code ??
            (view.kind(other) === 'folder' ? readModuleCode(parser, view, other) : undefined),
        ),
      );
  }
  const inOrder = <T>(items: T[], pathOf: (item: T) => string) =>
    items.sort((a, b) => (pathOf(a) < pathOf(b) ? -1 : 1));
  return {
    roots: inOrder(roots, ({ dir }) => dir),
    passedOver: inOrder(passedOver, ({ path }) => path),
    present: new Set(folders.keys()),
    incomplete: [...stacks].flatMap(([dir, { unlisted }]) => (unlisted.length ? dir : [])),
  };
}

const usedAs = (role: string, user = '') => `it is ${role} ${user || 'at the root'}`;

/** Why folders are parts of others. */
function usesAmong(
  folders: Map<string, Folder>,
  byName: (dir: string, folder: Folder) => string | undefined,
): Map<string, string> {
  const uses = new Map<string, string>();
  for (const [dir, folder] of folders) {
    const { code, unit } = folder;
    function note(target: string | undefined, role: string): void {
      // An example or a test may call a root module, which still has its own state.
      const isRoot = target !== undefined && folders.get(target)?.code?.backend && byName(dir, folder);
      if (target !== undefined && target !== dir && !isRoot && !uses.has(target)) uses.set(target, usedAs(role, dir));
    }
    for (const target of code?.calls ?? []) if (!folders.get(target)?.unit) note(target, 'called as a module by');
    for (const target of code?.linksTo ?? [])
      if (!folders.get(target)?.code?.backend && !folders.get(target)?.unit)
        note(target, 'a folder of files that are linked into');
    const module = unit && moduleOf(unit);
    if (module !== undefined && !folders.get(module)?.unit) note(module, 'the module of the unit');
    for (const { file } of unit?.config?.includes.values() ?? [])
      if (unitFiles.includes(posix.basename(file))) note(folderOf(file), 'a configuration that is included by');
  }
  return uses;
}

function unitReason(unit: UnitConfig, hasCode: boolean): string | undefined {
  const { config, reading, generated } = unit;
  if (!config) return undefined;
  const actions = textsIn([settingOf(unit, 'exclude', 'actions')]);
  if (settingOf(unit, 'exclude', 'if') === 'true' && actions.some((action) => /^(all|plan|apply)/.test(action)))
    return 'its exclude block leaves it out';
  const usesValues = contains(config.root, (expr) => expr.kind === 'reference' && expr.name.startsWith('values.'));
  if (usesValues && !generated && !reading.view.kind(posix.join(unit.dir, 'terragrunt.values.hcl')))
    return 'it is a template for stacks';
  const makesCode =
    reading.incomplete ||
    settingOf(unit, 'terraform', 'source') !== undefined ||
    settingOf(unit, 'generate') !== undefined;
  return hasCode || makesCode || generated ? undefined : 'its terragrunt.hcl has no source, and the folder has no code';
}

function filesUsedBy({ dir, reading, generated }: UnitConfig): string[] {
  if (!generated) return [...reading.files];
  const { stack, template = dir } = generated;
  return [posix.join(stack, stackFile), ...[...reading.files].map((path) => originalOf(path, dir, template))];
}

function rootOf(dir: string, { code, unit }: Folder, codeAt: (dir: string) => ModuleCode | undefined): Root {
  // The set grows by the modules that are called on the way.
  const modules = new Set([dir, ...(unit ? [moduleOf(unit) ?? dir] : [])]);
  const reads: StateRead[] = [];
  for (const module of modules) {
    const found = codeAt(module);
    reads.push(...(found?.reads(dir) ?? []));
    for (const called of found?.calls ?? []) modules.add(called);
  }
  if (unit) {
    const backend = knownText(settingOf(unit, 'remote_state', 'backend'));
    const dependencies = dependenciesOfUnit(unit).map((dependency) => dependency.dir);
    const isKnown = unit.config && !dependencies.includes(undefined);
    const cure = `List any that are missing in ${unit.generated ? '' : `${folderFile} or `}spec.dependsOn`;
    return {
      dir,
      isUnit: true,
      backend,
      reads,
      place: backend && statePlace(backend, settingOf(unit, 'remote_state', 'config'), dir),
      uses: filesUsedBy(unit),
      pathInStack: unit.generated && posix.relative(unit.generated.stack, dir),
      after: dependencies.filter((other) => other !== undefined),
      warnings: isKnown ? [] : [`not all of its dependencies can be read without running Terragrunt. ${cure}`],
    };
  }
  const { type = 'local', config } = code?.backend ?? {};
  const file = type === 'local' ? localFileOf(config) : undefined;
  return {
    dir,
    isUnit: false,
    backend: code?.backend?.type,
    place: statePlace(type, config, dir),
    localFile: file?.startsWith('/') ? undefined : file,
    reads,
    after: [],
    uses: [],
    warnings: [],
  };
}
