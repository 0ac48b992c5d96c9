// What the parts of one evaluation share.
import type { Parser } from 'web-tree-sitter';
import type { Trail } from '../footprint.ts';
import type { Value } from './value.ts';

export interface Run {
  parser: Parser;
  /** Takes the files that are read. */
  trail: Trail;
  /** The root module's folder, where relative paths start. */
  root: string;
  /** The same as an absolute path. */
  cwd: string;
  /** Files that a runner puts into the working folder, by their path in the source. */
  placed: ReadonlySet<string>;
  workspace: Value;
  steps: number;
  depth: number;
}

/** Where an expression stands. */
export interface Scope {
  run: Run;
  file: string;
  /** False in a template file, where `path` is an ordinary variable. */
  hasAnchors: boolean;
  /** The names that loops bind. They hide all others. */
  names: ReadonlyMap<string, Value>;
  /** Gives the value of any other reference, which is split at its dots. */
  lookUp(reference: string[]): Value;
}

export const withNames = (scope: Scope, names: [string, Value][]): Scope => ({
  ...scope,
  names: new Map([...scope.names, ...names]),
});

/** Ends an evaluation. The message says where and why the footprint cannot be proved, and holds no value. */
export class Unproved extends Error {}
