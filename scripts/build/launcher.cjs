// Runs the bundle of this file's name. V8 uses the compiled code if it is from this version of Node, and otherwise
// compiles the bundle as usual.
const { readFileSync, rmSync, writeFileSync } = require('node:fs');
const { basename, join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

try {
  // This keeps a later build from deleting this one: see dist.js.
  const note = join(__dirname, '..', '.in-use', String(process.pid));
  writeFileSync(note, basename(__dirname));
  process.on('exit', () => rmSync(note, { force: true }));
} catch {
  // In a package or an image the folder is missing or read-only, and nothing is built again.
}

const base = __filename.replace(/\.js$/, '');
const filename = `${base}.bundle.js`;
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData: readFileSync(`${base}.compiled`) });

script.runInThisContext()(require, module, exports, filename, __dirname, pathToFileURL(filename).href);
