import { posix } from 'node:path';
import type { ModuleFacts } from '../model/inputs/module.ts';
import type { SourceView } from '../source/tree.ts';
import { UserError } from '../support/errors.ts';
import { analyseValue, valuesFormat } from './analyse.ts';
import { type Given, nothingGiven } from './evaluation/given.ts';
import { narrow } from './evaluation/narrow.ts';
import { valueFiles } from './folder.ts';
import { follow, footprintOf, newTrail, type Trail } from './footprint.ts';
import { sensitiveOutputsAmong } from './marks.ts';
import { hintsInValue, type PlacedHint } from './paths/hinted.ts';
import { sourcePath } from './paths/path-text.ts';
import { remoteOutputsAmong } from './remote-state.ts';
import { loadParser } from './syntax/parser.ts';
import { limits } from './syntax/syntax.ts';
import { ephemeralVariables, mergedVariables } from './variables.ts';
import { initKeyOf, traceFile, walkModules } from './walk.ts';

/** What is needed only to choose a module's files. Its hints may hold parts of secret values. */
export interface Clues {
  hints: PlacedHint[];
  /** The files that file functions name. */
  named: string[];
  /** Its hints may miss any path. */
  opaque: boolean;
  warnings: string[];
}

/**
 * Learns what can be learnt from the root module at `path` without the engine. `variableValues` are the values that
 * the object gives its variables, as plain or JSON text. `given` has them by name, and is looked at only if the code
 * alone does not prove the footprint.
 */
export async function inspectModule(
  view: SourceView,
  path: string,
  variableValues: string[] = [],
  given: Given = nothingGiven,
): Promise<ModuleFacts & { clues: Clues }> {
  const trail = newTrail(view);
  const dir = rootFolder(trail, path);
  const parser = await loadParser();
  const modules = walkModules(parser, trail, dir);
  const files = modules.get(dir) ?? [];
  if (files.length === 0) {
    throw new ModuleNotFound(`The path "${path}" holds no .tf, .tofu, .tf.json or .tofu.json files. ${pathAdvice}`);
  }
  const valueFileHashes = valueFiles(view, dir).map((file) => {
    const format = valuesFormat(file.path);
    return traceFile(parser, trail, { root: dir, module: dir }, file, format).init.values;
  });
  for (const value of variableValues) traceValue(trail, dir, value);
  const backend = files.findLast((file) => file.backend !== undefined)?.backend;
  const runsRemotely = given.runsRemotely || backend === 'cloud' || backend === 'remote';
  const found = trail.unproved === undefined ? trail : narrow(parser, trail, dir, { ...given, runsRemotely });
  const all = [...modules.values()].flat();
  const remoteOutputs = remoteOutputsAmong(all);
  const sensitiveOutputs = sensitiveOutputsAmong(files);
  const ephemeral = ephemeralVariables(files);
  return {
    dir,
    footprint: footprintOf(found),
    ...(trail.unparsable.size > 0 && { unparsable: [...trail.unparsable] }),
    ...(backend !== undefined && { backend }),
    ...(all.some((file) => file.roams) && { roams: true }),
    variables: mergedVariables(files),
    ...(remoteOutputs && { remoteOutputs }),
    ...(all.some((file) => file.callsRemote) && { callsRemote: true }),
    ...(ephemeral.length > 0 && { ephemeral }),
    ...(sensitiveOutputs && { sensitiveOutputs }),
    initKey: initKeyOf(view, dir, modules, [...valueFileHashes, ...variableValues]),
    clues: {
      hints: found.hints,
      named: [...found.named],
      opaque: all.some((file) => file.opaque),
      warnings: [...trail.warnings],
    },
  };
}

/** The source has no code at the module's path. */
export class ModuleNotFound extends UserError {}

const pathAdvice = "Set spec.path to the root module's folder inside the source.";

function rootFolder(trail: Trail, path: string): string {
  const refuse = (fault: string) => new UserError(`The path "${path}" ${fault}. ${pathAdvice}`);
  const target = follow(trail, posix.join('.', path));
  if (target.ends !== 'inside') throw refuse('leaves the source');
  if (target.kind === undefined)
    throw new ModuleNotFound(`The path "${path}" does not exist in the source. ${pathAdvice}`);
  if (target.kind === 'file') throw refuse('is a file, not a folder');
  return target.path;
}

/** A value may be a secret, so no part of it enters the footprint unless it names something in the source. */
function traceValue(trail: Trail, root: string, value: string): void {
  for (const hint of value.length > limits.fileBytes ? [] : hintsInValue(value, root)) trail.hints.push(hint);
  const { reads, doubt } = analyseValue(value);
  if (doubt) trail.unproved ??= `a variable's value ${doubt.why}`;
  for (const read of reads) {
    const path = sourcePath(read.path, { root, module: root });
    if (path !== undefined) trail.mentions.push({ path, mustExist: true });
  }
}
