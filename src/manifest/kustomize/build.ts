// Renders a kustomization with the real `kustomize`.

import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { hasCode, messageOf, UserError } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import type { Finding } from '../findings.ts';
import type { Manifest } from '../parse.ts';
import { yamlLimits } from '../yaml.ts';

const rendered = new Map<string, { version: string; content: Buffer }>();

/** Changes with any file in these folders. */
function versionOf(folders: string[]): string {
  const files = folders.flatMap((folder) =>
    fs
      .readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isDirectory())
      .map(({ name }) => join(folder, name)),
  );
  return sha256(files.map((file) => `${file} ${fs.statSync(file, { throwIfNoEntry: false })?.ctimeMs}`).join());
}

/** It runs again only when a file in one of the folders has changed, so a remote base is fetched once. */
export function buildKustomization(dir: string, folders: string[]): Buffer {
  const version = versionOf(folders);
  const known = rendered.get(dir);
  if (known?.version === version) return known.content;
  const { status, stdout, stderr, error } = spawnSync('kustomize', ['build', dir], {
    timeout: 120_000,
    maxBuffer: yamlLimits.bytes,
  });
  if (hasCode(error, 'ENOENT')) throw new UserError('-k needs kustomize on the PATH.');
  if (hasCode(error, 'ENOBUFS'))
    throw new UserError(`kustomize gives more than ${yamlLimits.bytes / 2 ** 20} MiB: split it.`);
  if (status !== 0)
    throw new UserError(`kustomize failed: ${stderr.toString().trim().slice(0, 1000) || messageOf(error)}`);
  rendered.set(dir, { version, content: stdout });
  return stdout;
}

/** A generator copies an encrypted file as it is, and the engine would take the ciphertext for the value. */
export function checkGenerated(manifest: Manifest, findings: Finding[]): Manifest {
  const { content, file, line, id } = manifest;
  const values = content?.kind === 'Secret' ? Object.values(content.data) : [];
  if (!values.some((value) => Buffer.from(value, 'base64').includes('ENC[AES256_GCM,'))) return manifest;
  const message = 'is generated from a file that SOPS has encrypted. List an encrypted Secret under resources instead';
  findings.push({ severity: 'error', file, line, object: id, message });
  return { ...manifest, content: undefined };
}
