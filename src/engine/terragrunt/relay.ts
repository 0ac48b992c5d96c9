// Terragrunt starts a relay in place of the engine. The relay hands each call to the runner and ends as it is told, so
// the engine stays the runner's own child: it is interrupted, watched and journalled like any other.

import * as fs from 'node:fs';
import { delimiter, join } from 'node:path';

/** A command that Terragrunt wants the engine to run. */
export interface EngineCall {
  args: string[];
  cwd: string;
  env: Record<string, string>;
  answer(reply: Reply): void;
}

/** With `forward`, the relay runs the real engine itself. */
export type Reply = { code: number; stdout?: string; stderr?: string } | { forward: string };

/**
 * It is run by Node, since a shell drops variables such as TF_VAR_my-name. Terragrunt and its children inherit descriptor
 * 3, on which a relay announces its call. The reply is a file, and the runner's death closes that descriptor.
 */
const script = String.raw`#!/usr/bin/env nigari-node
const fs = require('node:fs');
const file = __dirname + '/call-' + process.pid;
const args = process.argv.slice(2);
fs.writeFileSync(file, JSON.stringify({ args, cwd: process.cwd(), env: process.env }), { mode: 0o600 });
fs.writeSync(3, process.pid + '\n');
const wait = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4);
for (let round = 1; !fs.existsSync(file + '.reply'); round++, wait()) if (round % 100 === 0) fs.writeSync(3, '\n');
const reply = JSON.parse(fs.readFileSync(file + '.reply', 'utf8'));
fs.rmSync(file + '.reply');
if (reply.forward) reply.code = require('node:child_process').spawnSync(reply.forward, args, { stdio: 'inherit' }).status ?? 1;
process.stdout.write(reply.stdout ?? '');
process.stderr.write(reply.stderr ?? '');
process.exitCode = reply.code;
`;

/** Makes a folder with a relay that has the engine's name, and returns the environment in which Terragrunt uses it. */
export function installRelay(dir: string, engineName: string, env: Record<string, string>): Record<string, string> {
  fs.rmSync(dir, { recursive: true, force: true });
  fs.mkdirSync(join(dir, 'bin'), { recursive: true, mode: 0o700 });
  // A package.json further up must not make the script an ES module.
  fs.writeFileSync(join(dir, 'package.json'), '{ "type": "commonjs" }');
  fs.writeFileSync(join(dir, engineName), script, { mode: 0o700 });
  fs.symlinkSync(process.execPath, join(dir, 'bin', 'nigari-node'));
  return {
    ...env,
    PATH: [env.PATH, join(dir, 'bin')].filter(Boolean).join(delimiter),
    TG_TF_PATH: join(dir, engineName),
  };
}

/** The call that a line on descriptor 3 announces. An empty line only tests that the runner is still there. */
export function readCall(dir: string, line: string): EngineCall | undefined {
  const file = join(dir, `call-${line}`);
  if (!/^\d+$/.test(line) || !fs.existsSync(file)) return undefined;
  const call: Omit<EngineCall, 'answer'> = JSON.parse(fs.readFileSync(file, 'utf8'));
  fs.rmSync(file);
  return {
    ...call,
    answer(reply) {
      if (!fs.existsSync(dir)) return;
      fs.writeFileSync(`${file}.new`, JSON.stringify(reply), { mode: 0o600 });
      fs.renameSync(`${file}.new`, `${file}.reply`);
    },
  };
}
