// The code that has a data source read a generated state file with a dependency's planned outputs. The engine so
// keeps doing all else itself: types, `defaults`, instances, conditions, and putting a read off for `depends_on`.
// What a state file cannot hold is added by a local value, which the module reads in the data source's place.

import { basename, join } from 'node:path';
import type { Parser } from 'web-tree-sitter';
import { hclString } from '../../../engine/cli/backend.ts';
import { asStored } from '../../../engine/planned-outputs.ts';
import type { PlannedOutputs } from '../../../model/inputs/planned.ts';
import { type CodeFile, lastOverride } from '../../../module/rewrite/files.ts';
import {
  detachRemoteStates,
  type RemoteStateBlock,
  remoteState,
  stateAddress,
  stateLocal,
} from '../../../module/rewrite/remote-states.ts';
import { isMarked, parseJson, toJson } from '../../../support/json.ts';
import { block, enclosed, expressionOf, objectOf } from '../expressions.ts';
import { generatedDir } from '../folder.ts';
import type { ReadingModule } from './modules.ts';
import { placeArguments, type StateRead } from './reads.ts';

/** An instance whose arguments are known. It has `outputs` if it reads a dependency's state. */
export interface KnownRead extends StateRead {
  module: ReadingModule;
  block: RemoteStateBlock;
  outputs?: PlannedOutputs;
}

type Settings = Record<string, string>;

export const probeName = 'nigari_probe';

const written = (settings: Settings, name: string) => enclosed(settings[name] ?? 'null');
const unmarked = (expression: string) => `nonsensitive(sensitive(${expression}))`;
const keyOf = (settings: Settings) =>
  unmarked(`sha256(jsonencode([${placeArguments.map((name) => written(settings, name)).join(', ')}]))`);
const statePath = ({ key }: StateRead) => `${generatedDir}/${key}.json`;

/** For a `probe`, each instance that is not known yet is put off, so that the plan lists its arguments. */
export function redirected(parser: Parser, module: ReadingModule, known: KnownRead[], probe: boolean): CodeFile[] {
  const own = known.filter((read) => read.module === module && read.key);
  const matched = [...new Map(own.filter(({ outputs }) => outputs).map((read) => [read.key, read])).values()];
  const blocks = module.blocks.filter((each) => own.some((read) => read.block === each && read.outputs));
  if (!blocks.length && !probe) return [];

  const overrides = module.blocks.map((each) => {
    const { name, settings } = each;
    const changed = [
      ...(settings && blocks.includes(each) ? redirection(settings) : []),
      ...(probe ? [postponement(each, own)] : []),
    ];
    return changed.length ? block(`data "${remoteState}" "${name}"`, changed) : '';
  });
  const readers = blocks.map((each): [string, string] => [stateLocal(each.name), completed(each)]);
  const names = blocks.map(({ name }) => name);
  const inModule = (name: string, text: string) => ({ path: join(module.dir, name), text });
  return [
    ...detachRemoteStates(parser, module.code, names),
    ...matched.map(stateFile),
    inModule('nigari_planned_outputs.tf', tables(matched)),
    inModule('nigari_planned_states.tf', block('locals', readers) + (probe ? probeBlock(module) : '')),
    inModule(lastOverride(module.code.map(({ path }) => basename(path))), overrides.join('')),
  ];
}

/** The arguments of an override. Instances that read no dependency's state keep theirs. */
const redirection = (settings: Settings): [string, string][] =>
  placeArguments.map((name) => {
    const key = keyOf(settings);
    const chosen = `contains(keys(local.nigari_places), ${key}) ? 1 : 0`;
    return [name, `[${written(settings, name)}, try(local.nigari_places[${key}].${name}, null)][${chosen}]`];
  });

function postponement({ settings }: RemoteStateBlock, known: KnownRead[]): [string, string] {
  if (!settings) return ['defaults', '{ nigari_time = timestamp() }'];
  const key = keyOf(settings);
  const keys = known.filter(({ block }) => block.settings === settings).map((read) => `"${read.key}"`);
  const choices = `[{ nigari_key = ${key}, nigari_time = timestamp() }, ${written(settings, 'defaults')}]`;
  return ['defaults', `${choices}[contains(["", ${keys.join(', ')}], ${key}) ? 1 : 0]`];
}

/** A target names one instance of a module, but what it depends on is planned in all instances. */
const probeBlock = ({ blocks }: ReadingModule) =>
  block(`data "${remoteState}" "${probeName}"`, [
    ['count', '0'],
    ['backend', '"local"'],
    ['depends_on', `[${blocks.map(({ name }) => stateAddress(name)).join(', ')}]`],
  ]);

function stateFile(read: KnownRead): CodeFile {
  const known = Object.entries(read.outputs ?? {}).filter(([, { unknown }]) => !isMarked(unknown));
  const outputs = asStored(Object.fromEntries(known));
  const state = { version: 4, terraform_version: '1.0.0', serial: 1, lineage: 'nigari', outputs, resources: [] };
  return { path: statePath(read), text: toJson(state) };
}

/** The lists are in step, and begin with an entry for the instances that are left alone. */
function tables(reads: KnownRead[]): string {
  const list = (first: string, entry: (read: KnownRead) => string) => `[${[first, ...reads.map(entry)].join(', ')}]`;
  const placeOf = (read: KnownRead) => ({ backend: 'local', config: { path: statePath(read) }, workspace: null });
  return block('locals', [
    ['nigari_places', expressionOf(Object.fromEntries(reads.map((read) => [read.key, placeOf(read)])))],
    ['nigari_paths', list('""', (read) => hclString(statePath(read)))],
    ['nigari_arguments', list('{}', originalArguments)],
    ['nigari_unknowns', list('{}', unknownOutputs)],
  ]);
}

function originalArguments({ place, isSensitive }: StateRead): string {
  const marked = (expression: string) => (isSensitive ? `sensitive(${expression})` : expression);
  return objectOf(placeArguments.map((name) => [name, marked(expressionOf(place[name]))]));
}

const unknownOutputs = ({ outputs = {} }: KnownRead) =>
  objectOf(
    Object.entries(outputs)
      .filter(([, { unknown }]) => isMarked(unknown))
      .map(([name, { value, unknown }]) => [name, expressionOf(parseJson(value), unknown)]),
  );

/** The data source with its own arguments again, and with the outputs that have unknown parts. */
function completed({ name, settings = {} }: RemoteStateBlock): string {
  function instance(read: string): string {
    const at = unmarked(`try(index(local.nigari_paths, ${read}.config.path), 0)`);
    const outputs = `merge(${read}.outputs, local.nigari_unknowns[${at}])`;
    return `merge(${read}, local.nigari_arguments[${at}], { outputs = ${outputs} })`;
  }
  const all = stateAddress(name);
  if (settings.for_each) return `{ for key, read in ${all} : key => ${instance('read')} }`;
  return settings.count ? `[for read in ${all} : ${instance('read')}]` : instance(all);
}
