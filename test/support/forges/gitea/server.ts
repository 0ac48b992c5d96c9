// A real Gitea on loopback, which calls no outside host.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { freePort, runProgram } from '../../processes.ts';
import { removeScratch } from '../../scratch.ts';
import { toolBin } from '../../tools.ts';

export const password = 'test-password';

const settings = (dir: string, port: number, pageSize: number) => `
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
[oauth2]
JWT_SIGNING_ALGORITHM = HS256
INVALIDATE_REFRESH_TOKENS = true
[api]
MAX_RESPONSE_ITEMS = ${pageSize}
[webhook]
ALLOWED_HOST_LIST = loopback
[queue]
TYPE = channel
BATCH_LENGTH = 1
; A channel notes an item as queued only after sending it. If a worker comes between, the pull request is never checked again.
[queue.pr_patch_checker]
TYPE = level
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[actions]
ENABLED = false
[log]
LEVEL = Warn
`;

/** Tries until `attempt` stops throwing, or `hopeful` says that it never will. */
export async function retry<T>(attempt: () => Promise<T>, hopeful = (_error: unknown) => true): Promise<T> {
  const deadline = Date.now() + 120_000;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline || !hopeful(error)) throw error;
      await setTimeout(50);
    }
  }
}

/** The server has one account, `admin`, and dies with this process however that ends. */
export async function startGiteaServer(pageSize: number) {
  const dir = mkdtempSync(join(tmpdir(), 'nigari-gitea-'));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const [program, config, logFile] = [join(toolBin('gitea'), 'gitea'), join(dir, 'app.ini'), join(dir, 'gitea.log')];
  writeFileSync(config, settings(dir, port, pageSize));
  // Each push starts the program three times as a hook, and collecting garbage slows every start.
  const env = { PATH: process.env.PATH, GOGC: '800', HOME: dir, USER: 'git', GITEA_WORK_DIR: dir };
  const log = openSync(logFile, 'w');
  const args = ['--pdeathsig=KILL', program, 'web', '--config', config];
  const child = spawn('setpriv', args, { env, cwd: dir, stdio: ['ignore', log, log] });
  closeSync(log);
  const exited = once(child, 'exit');

  async function stop() {
    child.kill('SIGKILL');
    await exited;
    await removeScratch(dir);
  }

  try {
    const answers = async () => (await fetch(`${url}/api/v1/version`)).json();
    await retry(answers, () => child.exitCode === null);
    const admin = ['--admin', '--username=admin', `--password=${password}`, '--email=admin@example.com'];
    await runProgram(program, ['admin', 'user', 'create', '--config', config, ...admin], env);
  } catch (cause) {
    const output = readFileSync(logFile, 'utf8').slice(-4000);
    await stop();
    throw new Error(`Gitea did not start:\n${output}`, { cause });
  }
  return { url, dir, stop };
}
