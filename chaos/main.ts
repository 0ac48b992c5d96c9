// Drives nigari through faults: see docs/chaos.md.
//
// The run gets user, mount and PID namespaces of its own. There it can mount small disks without root, sees no process
// but its own, and cannot leave one behind.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { builtImage } from '../test/support/image/image.ts';
import { installTools, repoRoot } from '../test/support/tools.ts';
import { readOptions } from './options.ts';
import { anyStuck } from './stuck.ts';

const { keep } = readOptions();
installTools();
await builtImage();
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'nigari-chaos-')));
console.error(`Each lane writes its journal.log under ${scratch}`);

const namespaces = ['unshare', '--map-root-user', '--mount-proc', '--pid', '--kill-child'];
// The first process has to reap orphans, which a shell does and Node does not.
const init = ['sh', '-c', '"$@"; exit $?', 'sh'];
const run = [process.execPath, '--import=tsx', join('chaos', 'run.ts'), ...process.argv.slice(2)];
const child = spawn('setpriv', ['--pdeathsig=KILL', ...namespaces, ...init, ...run], {
  cwd: repoRoot,
  env: { ...process.env, TMPDIR: scratch },
  stdio: ['ignore', 'inherit', 'inherit'],
});
const [code] = await once(child, 'exit');
if (code === 0 && !keep && !anyStuck(scratch)) rmSync(scratch, { recursive: true, force: true });
process.exitCode = code ?? 1;
