// Reads the manifests in files and folders.

import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { atMost } from '../support/cache.ts';
import { hasCode, messageOf } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import { decryptManifest } from './encrypted.ts';
import type { Finding } from './findings.ts';
import { folderSet } from './folder-set.ts';
import { buildKustomization, checkGenerated } from './kustomize/build.ts';
import {
  checkKustomizations,
  foldersOfKustomization,
  isKustomization,
  type Reading,
} from './kustomize/kustomization.ts';
import { type Manifest, type ParsedFile, parseManifests } from './parse.ts';
import { discoveredFor, isMadeUp } from './paths.ts';
import { yamlLimits } from './yaml.ts';

export interface Loaded {
  manifests: Map<string, Manifest>;
  findings: Finding[];
  /** The folders to watch for a change to any of this. */
  folders: Set<string>;
  /** Changes when the content of any manifest file does. */
  digest: string;
}

const parsed = new LRUCache<string, { hash: string; result: ParsedFile }>(atMost(20_000));

function parseFile(file: string, size: number, named: boolean): { hash?: string; result: ParsedFile } {
  // Most JSON in a folder of modules is data.
  const mayBeData = !named && /\.json$/i.test(file);
  const nothing = { result: { manifests: [], findings: [] } };
  if (size > yamlLimits.bytes) {
    const message = `is larger than ${yamlLimits.bytes / 2 ** 20} MiB: split it`;
    return mayBeData
      ? nothing
      : { result: { manifests: [], findings: [{ severity: 'error', file, line: 1, message }] } };
  }
  const bytes = fs.readFileSync(file);
  if (mayBeData && !bytes.includes('"apiVersion"')) return nothing;
  const hash = sha256(bytes);
  const cached = parsed.get(file);
  const entry = cached?.hash === hash ? cached : { hash, result: parseManifests(file, bytes, decryptManifest) };
  parsed.set(file, entry);
  return entry;
}

function objectsIn(file: string): Manifest[] {
  const stat = fs.statSync(file);
  return stat.isFile() ? parseFile(file, stat.size, true).result.manifests : [];
}

/** `paths` are absolute. One that does not exist adds nothing. */
export function loadManifests(paths: string[], skip?: string): Loaded {
  const manifests = new Map<string, Manifest>();
  const findings: Finding[] = [];
  const folders = new Set(paths.map((path) => dirname(path)));
  const seen = new Set<string>();
  const hashes: string[] = [];
  const reading: Reading = { loaded: new Map(), found: [], named: [], objectsIn };
  const fail = (file: string, message: string) => findings.push({ severity: 'error', file, line: 1, message });

  function visit(path: string, named: boolean): void {
    try {
      const real = fs.realpathSync(path);
      const stat = fs.statSync(real);
      if (named) reading.named.push(real);
      const wanted = stat.isDirectory() || named || isKustomization(path) || /\.(ya?ml|json)$/i.test(path);
      if (!wanted || seen.has(real) || real === skip) return;
      seen.add(real);
      folders.add(stat.isDirectory() ? real : dirname(real));
      if (stat.isFile() && isKustomization(path))
        reading.found.push(join(fs.realpathSync(dirname(path)), basename(path)));
      if (stat.isDirectory()) {
        const names = fs.readdirSync(path).filter((name) => !name.startsWith('.') && name !== 'node_modules');
        for (const name of names.sort()) visit(join(path, name), false);
      } else if (stat.isFile()) readFile(path, real, stat.size, named);
      else if (named) fail(path, 'is neither a file nor a folder');
    } catch (error) {
      if (!hasCode(error, 'ENOENT')) fail(path, `cannot be read: ${messageOf(error)}`);
    }
  }

  function readFile(file: string, real: string, size: number, named: boolean): void {
    const { hash, result } = parseFile(file, size, named);
    if (hash) hashes.push(file, hash);
    reading.loaded.set(real, result.manifests);
    findings.push(...result.findings);
    for (const manifest of result.manifests) add(manifest);
  }

  function add(manifest: Manifest): void {
    const first = manifests.get(manifest.id);
    manifests.set(manifest.id, first ? { ...first, content: undefined } : manifest);
    if (!first) return;
    const message = `is defined twice; the first is at ${first.file}:${first.line}`;
    findings.push({ severity: 'error', file: manifest.file, line: manifest.line, object: manifest.id, message });
  }

  function kustomize(file: string): void {
    try {
      const read = foldersOfKustomization(dirname(file));
      for (const folder of read) folders.add(folder);
      const bytes = buildKustomization(dirname(file), read);
      const result = parseManifests(file, bytes, decryptManifest);
      hashes.push(file, sha256(bytes));
      findings.push(...result.findings);
      for (const manifest of result.manifests) add(checkGenerated(manifest, findings));
    } catch (error) {
      hashes.push(messageOf(error));
      fail(file, messageOf(error));
    }
  }

  for (const path of paths) {
    const namespace = discoveredFor(path);
    if (!isMadeUp(path)) visit(path, true);
    else if (fs.existsSync(dirname(path))) {
      if (namespace) add(folderSet(path, namespace));
      else kustomize(path);
    }
  }
  for (const finding of checkKustomizations(reading)) {
    findings.push(finding);
    hashes.push(finding.message);
  }
  return { manifests, findings, folders, digest: sha256(hashes.join('\n')) };
}
