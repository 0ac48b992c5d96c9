// A module's configuration files as text, and edits to them.

import type { EngineName } from '../../model/inputs/engine.ts';
import { configNames, isOverride } from '../folder.ts';

export interface CodeFile {
  /** As a message names it. */
  path: string;
  text: string;
}

export interface Span {
  start: number;
  end: number;
}

export interface Edit extends Span {
  text: string;
}

export const isJson = ({ path }: CodeFile): boolean => path.endsWith('.json');

/** The names that this engine loads, each taking precedence over those before it. */
export function loadedBy(engine: EngineName, names: string[]): string[] {
  const isLoaded = (name: string) => {
    if (engine !== 'tofu') return /\.tf(\.json)?$/.test(name);
    const twin = name.replace(/\.tf(\.json)?$/, '.tofu$1');
    return twin === name || !names.includes(twin);
  };
  return configNames(names).filter(isLoaded);
}

/** A name for an override file that takes precedence over all of these. */
export const lastOverride = (names: string[]): string =>
  `${['zzz', ...names.filter(isOverride)].sort().at(-1)}_nigari_override.tf`;

/** Every line keeps its number, so that the engine's errors name the lines of the source. Edits must not overlap. */
export function edited(file: CodeFile, edits: Edit[]): CodeFile {
  let text = '';
  let from = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    const lineEnds = file.text.slice(edit.start, edit.end).match(/\r?\n/g) ?? [];
    text += file.text.slice(from, edit.start) + edit.text + lineEnds.join('');
    from = edit.end;
  }
  return { ...file, text: text + file.text.slice(from) };
}
