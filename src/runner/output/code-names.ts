// The names that the code in a working folder spells out. They are no secret, even where a secret is spelled the same.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Job } from '../../model/job.ts';

const name = String.raw`[\p{L}_][\p{L}\p{N}_-]*`;
const blocks = new RegExp(String.raw`^\s*(\w+)\s+"?(${name})"?(?:\s+"?(${name})"?)?\s*\{`, 'gmu');
const keys = new RegExp(String.raw`(?<![\p{L}\p{N}_.-])(${name})\s*(?:=(?![=>])|\{)`, 'gu');
const plainStrings = /"([^"\\\n$%]{1,200})"/g;

function namesIn(code: string): string[] {
  const declared = [...code.matchAll(blocks)].flatMap(([, kind, first, second]) =>
    second ? [`${first}.${second}`, `${kind}.${first}`] : `${kind === 'variable' ? 'var' : kind}.${first}`,
  );
  return [...declared, ...[...code.matchAll(keys), ...code.matchAll(plainStrings)].map(([, text = '']) => text)];
}

export function codeNames({ object, inputs }: Job, folder: string): Set<string> {
  const names = new Set([object.name]);
  // These may hold values from Secrets, as may the files that nigari writes.
  const given = (inputs.files ?? []).map(({ path }) => path).concat(inputs.mainTf === undefined ? [] : 'main.tf');
  const placed = new Set(given.map((path) => join(folder, inputs.dir, path)));
  const isCode = (path: string) =>
    /\.(tf|tofu)$/.test(path) && !/nigari|override/.test(basename(path)) && !placed.has(path);

  function read(dir: string): void {
    for (const entry of readdirSync(dir, { withFileTypes: true })) {
      const path = join(dir, entry.name);
      if (entry.isDirectory()) read(path);
      else if (entry.isFile() && isCode(path))
        for (const found of [entry.name, ...namesIn(readFileSync(path, 'utf8'))]) names.add(found);
    }
  }
  try {
    read(folder);
  } catch {
    // With fewer names, more is masked.
  }
  return names;
}
