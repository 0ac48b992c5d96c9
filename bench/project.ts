import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { create } from 'tar';
import { sha256 } from '../src/model/hash.ts';
import { engineEnv, repoRoot, toolBin } from '../test/support/tools.ts';
import { exec } from './measure.ts';

export const nigariBin = join(repoRoot, 'dist', 'nigari.js');

export const module = `
variable "subject" {
  default = "World"
}
resource "random_id" "id" {
  byte_length = 4
  keepers     = { subject = var.subject }
}
resource "local_file" "greeting" {
  filename = "\${path.module}/greeting.txt"
  content  = "Hello, \${var.subject}!"
}
`;

export const terraformWith = (subject: string, spec: object = {}) => ({
  apiVersion: 'infra.contrib.fluxcd.io/v1alpha2',
  kind: 'Terraform',
  metadata: { name: 'app' },
  spec: { interval: '1h', path: 'app', approvePlan: 'auto', vars: [{ name: 'subject', value: subject }], ...spec },
});

/** A fresh folder with the module and its manifest. */
export function createProject(parent: string) {
  const dir = mkdtempSync(join(parent, 'project-'));
  const env = { ...engineEnv, HOME: parent };
  mkdirSync(join(dir, 'app'));
  writeFileSync(join(dir, 'app', 'main.tf'), module);
  const save = (subject: string) => writeFileSync(join(dir, 'app.yaml'), JSON.stringify(terraformWith(subject)));
  save('World');
  return {
    dir,
    env,
    save,
    tofu: (...args: string[]) => exec(join(toolBin('engines'), 'tofu'), args, { cwd: join(dir, 'app'), env }),
    nigari: (...args: string[]) => exec(process.execPath, [nigariBin, ...args], { cwd: dir, env }),
  };
}

/** A `tofu` in the folder that notes when each plan starts, and then becomes the real one. */
export function stampingEngine(dir: string) {
  const stamps = join(dir, 'stamps');
  const script = `#!/bin/sh\n[ "$1" = plan ] && echo >> "${stamps}"\nexec "${join(toolBin('engines'), 'tofu')}" "$@"\n`;
  mkdirSync(join(dir, 'bin'));
  writeFileSync(join(dir, 'bin', 'tofu'), script, { mode: 0o755 });
  writeFileSync(stamps, '');
  return { path: join(dir, 'bin', 'tofu'), plans: () => readFileSync(stamps).length };
}

/** Serves the project's module as Flux's source-controller would. */
export async function serveModule(dir: string) {
  const archive = await create({ cwd: dir, gzip: true }, ['app']).concat();
  const server = createServer((_request, response) => response.end(archive));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/app.tar.gz`;
  const artifact = { url, digest: `sha256:${sha256(archive)}`, revision: `main@sha1:${'a'.repeat(40)}` };
  return { artifact, close: () => server.close() };
}
