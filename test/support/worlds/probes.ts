// Wrappers on the PATH that note each call of an engine or of git, can pause it, and then run the real program.
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import which from 'which';
import { toolBin } from '../tools.ts';

/** Collecting garbage and making a certificate for each provider's socket take over half of a short run's time. */
const quickEngine = 'GOGC=off GOMEMLIMIT=512MiB TF_DISABLE_PLUGIN_TLS=1';

export function createProbes(dir, engine) {
  const bin = join(dir, 'bin');
  mkdirSync(bin, { recursive: true });
  const script = (name, body) => {
    writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`);
    chmodSync(join(bin, name), 0o755);
  };
  script(
    'gate',
    `[ -e "${dir}/closed-$1" ] || exit 0
echo "$2" > "${dir}/reaching-$1" && mv "${dir}/reaching-$1" "${dir}/reached-$1"
while [ -e "${dir}/closed-$1" ]; do sleep 0.02; done`,
  );
  const real = join(toolBin('engines'), engine);
  script(
    engine,
    `echo "$1 $PWD" >> "${dir}/calls"
export ${quickEngine} AWS_EC2_METADATA_DISABLED=true
"${bin}/gate" "before-$1" $PPID
[ -e "${dir}/closed-after-$1" ] || exec "${real}" "$@"
"${real}" "$@"; code=$?
"${bin}/gate" "after-$1" $PPID
exit $code`,
  );
  script(
    'git',
    `case " $* " in *" fetch "*) echo "fetch $PWD" >> "${dir}/calls"; "${bin}/gate" fetch $PPID;; esac
exec "${which.sync('git')}" "$@"`,
  );

  const lines = (file) =>
    existsSync(join(dir, file)) ? readFileSync(join(dir, file), 'utf8').split('\n').slice(0, -1) : [];
  return {
    bin,
    /** How often a command has run, in any folder or in one whose path ends as given. */
    calls: (command, folder = '') =>
      lines('calls').filter((line) => line.startsWith(`${command} `) && line.endsWith(folder)).length,
    /** A shell command for a module: it notes a word, and waits while the gate `inside` is closed. */
    effect: (word) => `echo ${word} >> ${dir}/effects && ${bin}/gate inside`,
    effects: () => lines('effects'),
    /** Closes a gate: `fetch`, `inside`, or `before-` or `after-` an engine command. */
    close(name) {
      rmSync(join(dir, `reached-${name}`), { force: true });
      writeFileSync(join(dir, `closed-${name}`), '');
      return {
        /** Resolves to the process that started the paused program. */
        async reached() {
          await expect.poll(() => existsSync(join(dir, `reached-${name}`)), { message: `gate ${name}` }).toBe(true);
          return Number(lines(`reached-${name}`)[0]);
        },
        open: () => rmSync(join(dir, `closed-${name}`), { force: true }),
      };
    },
  };
}
