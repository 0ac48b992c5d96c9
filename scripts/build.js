// Builds dist/. Start-up time is most of what nigari adds to the engine's, so each program is one file, stored
// beside its compiled code.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import { addBuild } from './build/dist.js';
import { noticesText, packagesOf, sbomText } from './build/packages.js';

const require = createRequire(import.meta.url);
const programs = { nigari: 'src/cli/main.ts', 'process-runner': 'src/embedded/runners/main.ts' };
const assets = ['web-tree-sitter/web-tree-sitter.wasm', '@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm'];

/** Large libraries that few commands need. Each is a file of its own, read only when it is used. */
const libraries = [
  '@kubernetes/client-node/dist/config.js',
  'minio',
  'undici',
  'socks',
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
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'external',
  logLevel: 'warning',
};

/** @type {import('esbuild').BuildOptions} */
const libraryBundles = {
  ...common,
  // Newer Node warns of its own punycode module, in the middle of the controller's JSON log.
  alias: { punycode: 'punycode/punycode.js' },
  entryPoints: libraries.map((name) => ({ in: name, out: libraryFile(name) })),
};

/** @type {import('esbuild').BuildOptions} */
const programBundles = {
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
  // The function that build/launcher.cjs calls.
  banner: { js: '(function(require,module,exports,__filename,__dirname,__url){"use strict";' },
  footer: { js: '})' },
  // libsql finds the C library in two ways. The first is a report on the whole process, which would add a tenth to the
  // start of every runner and of every command that opens the database.
  define: { 'import.meta.url': '__url', 'process.report': 'undefined' },
};

/**
 * What the sign-in page needs is apart, since it alone is served to people who have not signed in.
 * @type {import('esbuild').BuildOptions}
 */
const consoleBundles = {
  entryPoints: [
    { in: 'web/main.tsx', out: 'web/assets/app' },
    { in: 'web/styles/app.css', out: 'web/assets/app' },
    { in: 'web/login/login.ts', out: 'web/login/login' },
    { in: 'web/styles/login.css', out: 'web/login/login' },
  ],
  bundle: true,
  minify: true,
  target: 'es2023',
  legalComments: 'external',
  logLevel: 'warning',
};

const copies = {
  ...Object.fromEntries(assets.map((asset) => [basename(asset), require.resolve(asset)])),
  ...Object.fromEntries(Object.keys(programs).map((name) => [`${name}.js`, 'scripts/build/launcher.cjs'])),
  'web/index.html': 'web/index.html',
  'web/login.html': 'web/login/login.html',
  'web/login/icon.svg': 'web/login/icon.svg',
};

/** @param {string} base */
function compile(base) {
  setFlagsFromString('--no-lazy');
  // Keep regular expressions to ASCII: one other character doubles the bundle's text in memory, and slows each start.
  const script = new Script(readFileSync(`${base}.bundle.js`, 'utf8'), { filename: `${basename(base)}.bundle.js` });
  setFlagsFromString('--lazy');
  writeFileSync(`${base}.compiled`, script.createCachedData());
}

/** @param {string} name */
const entryOf = (name) => `#!/usr/bin/env node\nrequire(\`./\${require('./package.json').build}/${name}.js\`);\n`;

await addBuild('dist', async (outdir) => {
  const sources = Object.values(copies);
  for (const options of [libraryBundles, programBundles, consoleBundles]) {
    const { metafile } = await build({ ...options, outdir, metafile: true });
    sources.push(...Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs)));
  }
  for (const [path, source] of Object.entries(copies)) cpSync(source, join(outdir, path));
  for (const name of Object.keys(programs)) compile(join(outdir, name));

  const packages = packagesOf(sources);
  return {
    ...Object.fromEntries(Object.keys(programs).map((name) => [`${name}.js`, entryOf(name)])),
    'THIRD_PARTY_NOTICES.txt': noticesText(packages),
    'sbom.cdx.json': sbomText(require('../package.json'), packages),
  };
});
