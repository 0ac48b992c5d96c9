// Builds dist/. Start-up time is most of what nigari adds to the engine's, so each program is one file, stored
// beside its compiled code.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

const require = createRequire(import.meta.url);
const programs = { nigari: 'src/cli/main.ts', 'process-runner': 'src/embedded/runners/main.ts' };
const assets = ['web-tree-sitter/web-tree-sitter.wasm', '@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm'];

/** Large libraries that few commands need. Each is a file of its own, read only when it is used. */
const libraries = [
  '@kubernetes/client-node/dist/config.js',
  'minio',
  'undici',
  'tar',
  'pino',
  'prom-client',
  'openid-client',
  '@marcbachmann/cel-js',
  // Several packages that have to share their state: see `imports` in package.json.
  '#opentelemetry',
];
const libraryFile = (/** @type {string} */ name) => `lib/${name.replace(/^@|\/.*/g, '')}`;

/** @type {import('esbuild').BuildOptions} */
const common = {
  outdir: 'dist',
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'external',
  logLevel: 'warning',
};

rmSync('dist', { recursive: true, force: true });
await build({
  ...common,
  // Newer Node warns of its own punycode module, in the middle of the controller's JSON log.
  alias: { punycode: 'punycode/punycode.js' },
  entryPoints: libraries.map((name) => ({ in: name, out: libraryFile(name) })),
});
await build({
  ...common,
  plugins: [
    {
      name: 'libraries',
      setup: (bundler) =>
        bundler.onResolve({ filter: /^[^.]/ }, ({ path }) =>
          libraries.includes(path) ? { path: `./${libraryFile(path)}.js`, external: true } : undefined,
        ),
    },
  ],
  // libsql's JavaScript is bundled and its binary is installed, so package.json pins its version.
  entryPoints: programs,
  entryNames: '[name].bundle',
  mainFields: ['module', 'main'],
  supported: { 'dynamic-import': false },
  alias: { 'web-tree-sitter': require.resolve('web-tree-sitter') },
  // The function that scripts/launcher.cjs calls.
  banner: { js: '(function(require,module,exports,__filename,__dirname,__url){"use strict";' },
  footer: { js: '})' },
  // libsql finds the C library in two ways. The first is a report on the whole process, which would add a tenth to the
  // start of every runner and of every command that opens the database.
  define: { 'import.meta.url': '__url', 'process.report': 'undefined' },
});

for (const name of Object.keys(programs)) {
  setFlagsFromString('--no-lazy');
  // Keep regular expressions to ASCII: one other character doubles the bundle's text in memory, and slows each start.
  const script = new Script(readFileSync(`dist/${name}.bundle.js`, 'utf8'), { filename: `${name}.bundle.js` });
  setFlagsFromString('--lazy');
  writeFileSync(`dist/${name}.compiled`, script.createCachedData());
  writeFileSync(`dist/${name}.js`, readFileSync('scripts/launcher.cjs'), { mode: 0o755 });
}
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
for (const asset of assets) cpSync(require.resolve(asset), `dist/${basename(asset)}`);

// The console. What the sign-in page needs is apart, since it alone is served to people who have not signed in.
await build({
  entryPoints: [
    { in: 'web/main.tsx', out: 'assets/app' },
    { in: 'web/styles/app.css', out: 'assets/app' },
    { in: 'web/login/login.ts', out: 'login/login' },
    { in: 'web/styles/login.css', out: 'login/login' },
  ],
  outdir: 'dist/web',
  bundle: true,
  minify: true,
  target: 'es2023',
  legalComments: 'external',
  logLevel: 'warning',
});
cpSync('web/index.html', 'dist/web/index.html');
cpSync('web/login/login.html', 'dist/web/login.html');
cpSync('web/login/icon.svg', 'dist/web/login/icon.svg');
