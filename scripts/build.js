// Bundles the program. One file loads several times faster than a tree of modules, and each command's heavy
// dependencies go into chunks that only that command loads.
import { cpSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { build } from 'esbuild';

const require = createRequire(import.meta.url);

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: { nigari: 'src/cli/main.ts', 'process-runner': 'src/embedded/runner-main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'linked',
  external: ['libsql'],
  // Bundled CommonJS libraries load Node's own modules through require.
  banner: {
    js: "import{createRequire as __requireFrom}from'node:module';const require=__requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});

for (const asset of [
  'web-tree-sitter/web-tree-sitter.wasm',
  '@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm',
]) {
  cpSync(require.resolve(asset), `dist/${basename(asset)}`);
}
