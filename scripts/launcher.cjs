#!/usr/bin/env node
// Runs the bundle of this file's name. V8 uses the compiled code if it is from this version of Node, and otherwise
// compiles the bundle as usual.
const { readFileSync } = require('node:fs');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

const base = __filename.replace(/\.js$/, '');
const filename = `${base}.bundle.js`;
const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData: readFileSync(`${base}.compiled`) });

script.runInThisContext()(require, module, exports, filename, __dirname, pathToFileURL(filename).href);
