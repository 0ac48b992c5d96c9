// A second try at a footprint that the code's literal paths did not prove, with the values that the module gets.
import { posix } from 'node:path';
import type { Parser } from 'web-tree-sitter';
import { backendFile, variablesFile } from '../../model/job.ts';
import { type Trail, withoutDoubts } from '../footprint.ts';
import { type Given, rootValues } from './given.ts';
import { instantiate } from './instance.ts';
import { type Run, Unproved } from './run.ts';
import { literal, SOURCE, unknown } from './value.ts';
import { visitModule } from './visit.ts';

/** Returns a proved trail, or the one given with the reason that remains. */
export function narrow(parser: Parser, trail: Trail, root: string, given: Given): Trail {
  if (trail.opaque) return { ...trail, unproved: trail.opaque };
  const placed = [variablesFile, backendFile, ...given.mapped.map(({ path }) => path)];
  const run: Run = {
    parser,
    trail: withoutDoubts(trail),
    root,
    cwd: posix.join(SOURCE, root),
    placed: new Set(placed.map((path) => posix.join(root, path))),
    workspace: given.runsRemotely ? unknown('the name of the remote workspace') : literal(given.workspace),
    steps: 0,
    depth: 0,
  };
  try {
    visitModule(instantiate(run, { folder: root, written: '.', inputs: rootValues(run, given), callers: [] }));
  } catch (error) {
    if (error instanceof Unproved) return { ...trail, unproved: error.message };
    throw error;
  }
  const code = given.mapped.find(({ path }) => /\.(tf|tofu)(\.json)?$/.test(path));
  if (!code) return run.trail;
  const unproved = `${posix.join(root, code.path)}:1 is code from spec.fileMappings, which may change where a path leads`;
  return { ...trail, unproved };
}
