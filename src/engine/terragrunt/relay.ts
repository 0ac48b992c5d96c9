// Terragrunt starts a relay in place of the engine. The relay hands each call to the runner and ends as it is told, so
// the engine stays the runner's own child: it is interrupted, watched and journalled like any other.

import * as fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { hasCode } from '../../support/errors.ts';
import { shellWord } from '../../support/process/shell.ts';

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
 * A unit takes half a dozen calls, so the relay is a shell script, which starts in a millisecond. Terragrunt and its
 * children inherit descriptor 3, on which a relay announces its call. It then waits on a FIFO, and runs the reply.
 *
 * A shell may drop variables such as TF_VAR_my-name, so the environment is read from the kernel. macOS has no /proc,
 * and its shell keeps them.
 */
const relayScript = (dir: string) => String.raw`#!/bin/sh
call=${shellWord(join(dir, 'call-'))}$$
(
  command -p mkfifo "$call.wake" && cd -P . && printf '%s\0' "$PWD" "$#" "$@"
) > "$call" && ${process.platform === 'linux' ? 'command -p cat /proc/$$/environ' : '/usr/bin/env -0'} >> "$call" || exit
{ echo $$ >&3 && read -r line <&4; } 4<> "$call.wake" && . "$call.reply"
`;

/** Runs the engine with the call's whole environment, which a shell would not pass on. */
const forwardScript = `const [fs, file] = [require('node:fs'), process.argv[1]];
const { engine, args, env } = JSON.parse(fs.readFileSync(file, 'utf8'));
fs.rmSync(file);
process.exitCode = require('node:child_process').spawnSync(engine, args, { env, stdio: 'inherit' }).status ?? 1;`;

/** Puts a relay with the engine's name into an empty folder, and returns the environment in which Terragrunt uses it. */
export function installRelay(dir: string, engineName: string, env: Record<string, string>): Record<string, string> {
  fs.mkdirSync(join(dir, 'bin'), { recursive: true, mode: 0o700 });
  fs.writeFileSync(join(dir, engineName), relayScript(dir), { mode: 0o700 });
  return {
    ...env,
    PATH: [join(dir, 'bin'), env.PATH].filter(Boolean).join(delimiter),
    TG_TF_PATH: join(dir, engineName),
  };
}

/**
 * Before it reads TG_TF_PATH, Terragrunt runs `tofu -version` to choose its default engine, which takes half of its
 * start. This answers that one call and removes itself, so hooks find the real program.
 */
export function answerFirstProbe(dir: string): void {
  const script = '#!/bin/sh\ncommand -p rm "$0" || exit\n[ "$*" = -version ] || exec tofu "$@"\n';
  fs.writeFileSync(join(dir, 'bin', 'tofu'), script, { mode: 0o700 });
}

/** The folder, the number of arguments, the arguments and the variables, each ended by a NUL. */
export function parseCall(text: string): Omit<EngineCall, 'answer'> {
  const [cwd = '', count, ...rest] = text.split('\0').slice(0, -1);
  const variables = rest.slice(Number(count)).map((entry) => entry.split(/=(.*)/s, 2));
  return { cwd, args: rest.slice(0, Number(count)), env: Object.fromEntries(variables) };
}

/** The call that a line on descriptor 3 announces. */
export function readCall(dir: string, line: string): EngineCall | undefined {
  const file = join(dir, `call-${line}`);
  if (!/^\d+$/.test(line) || !fs.existsSync(file)) return undefined;
  const call = parseCall(fs.readFileSync(file, 'utf8'));
  fs.rmSync(file);

  function scriptFor(reply: Reply): string {
    if (!('forward' in reply))
      return `printf %s ${shellWord(reply.stdout ?? '')}\nprintf %s ${shellWord(reply.stderr ?? '')} >&2\nexit ${reply.code}\n`;
    fs.writeFileSync(`${file}.json`, JSON.stringify({ ...call, engine: reply.forward }), { mode: 0o600 });
    const words = [process.execPath, '--input-type=commonjs', '-e', forwardScript, `${file}.json`];
    return `exec ${words.map(shellWord).join(' ')}\n`;
  }

  return {
    ...call,
    answer(reply) {
      try {
        // A reply may hold sensitive outputs, so it removes itself first.
        fs.writeFileSync(`${file}.reply`, `command -p rm "$call.reply"\n${scriptFor(reply)}`, { mode: 0o600 });
        const wake = fs.openSync(`${file}.wake`, fs.constants.O_WRONLY | fs.constants.O_NONBLOCK);
        // A later relay may get the same process ID.
        fs.rmSync(`${file}.wake`);
        fs.writeSync(wake, '\n');
        fs.closeSync(wake);
      } catch (error) {
        // The relay has been killed, or the job has ended.
        if (!hasCode(error, 'ENOENT', 'ENXIO', 'EPIPE')) throw error;
      }
    },
  };
}
