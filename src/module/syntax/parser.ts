import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { Language, Parser } from 'web-tree-sitter';

const grammar = 'tree-sitter-hcl.wasm';
let loading: Promise<Parser> | undefined;

export function loadParser(): Promise<Parser> {
  loading ??= load();
  return loading;
}

async function load(): Promise<Parser> {
  // By default V8 optimises the grammar's huge lexer after a few lines of input. That takes a core for over 150 ms, and
  // the process cannot exit until it is done. With this budget only a process that parses megabytes pays for it.
  setFlagsFromString('--wasm-tiering-budget=2000000000');
  await Parser.init();
  const language = await Language.load(readFileSync(grammarFile()));
  return new Parser().setLanguage(language);
}

/** The build puts the grammar beside the bundle. web-tree-sitter finds its own wasm file in the same way. */
function grammarFile(): URL | string {
  const bundled = new URL(grammar, import.meta.url);
  if (existsSync(bundled)) return bundled;
  return createRequire(import.meta.url).resolve(`@tree-sitter-grammars/tree-sitter-hcl/${grammar}`);
}
