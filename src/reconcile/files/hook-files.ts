// The files and folders that hooks name: on their command lines, and in the scripts among those.

import { posix } from 'node:path';
import { isCode } from '../../model/inputs/module.ts';
import type { Hook } from '../../model/schema/hooks.ts';
import { resolve as resolveInSource } from '../../module/symlinks.ts';
import type { SourceView } from '../../source/tree.ts';
import { isWithin } from '../../source/tree.ts';
import { scriptBytes } from './counted.ts';

const fileLimit = 500;

const wordsIn = (text: string) =>
  new Set(text.split(/[\s"'`=:,;|&<>()[\]{}]+/).filter((word) => word && word.length < 1000));

export function filesOfHooks(view: SourceView, dir: string, hooks: Hook[]): string[] {
  const found = new Set<string>();
  function add(word: string, from: string): void {
    // In `"$(dirname "$0")/lib.sh"` or `$HERE/lib.sh`, the rest of the word is a relative path.
    const path = posix.join('.', from, word.replace(/^\$\w+/, '')).replace(/\/$/, '');
    if (!/\w/.test(word.replace(/^\$\w+/, '')) || isWithin(path, '..') || path === '.' || found.size > fileLimit)
      return;
    const target = resolveInSource(view, path);
    if (target.ends === 'inside' && target.kind) found.add(target.path);
  }
  for (const argument of hooks.flatMap(({ command }) => command))
    for (const word of [argument, ...wordsIn(argument)]) add(word, dir);
  // A set's iterator also visits what is added on the way.
  for (const path of found) {
    const content = view.kind(path) === 'file' && !isCode(path) ? view.read(path) : undefined;
    if (!content || content.length > scriptBytes || content.includes(0)) continue;
    for (const word of wordsIn(content.toString().replace(/^\s*#.*/gm, ''))) {
      if (!/[./]/.test(word)) continue;
      for (const from of [dir, posix.dirname(path)]) add(word, from);
    }
  }
  return [...found];
}
