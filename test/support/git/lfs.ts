// Repositories with files in Git LFS, and a server for them.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { expect } from 'vitest';
import { start } from '../cli.ts';
import { tempDir, writeFiles } from '../files.ts';
import { freePort, runProgram } from '../processes.ts';
import { toolBin } from '../tools.ts';

export const lfsAttributes = { '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' };

export const oidOf = (content) => createHash('sha256').update(content).digest('hex');

export const pointerTo = (content, size = content.length) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${oidOf(content)}\nsize ${size}\n`;

/** A real Gitea that serves LFS and makes a private repository on the first push, until the test ends. */
export async function startLfsGitea() {
  const [dir, port] = [tempDir(), await freePort()];
  const [url, login] = [`http://127.0.0.1:${port}`, { username: 'owner', password: 'lfs-password' }];
  const sections = {
    server: [
      `HTTP_PORT=${port}`,
      'HTTP_ADDR=127.0.0.1',
      `ROOT_URL=${url}`,
      'DISABLE_SSH=true',
      'OFFLINE_MODE=true',
      'LFS_START_SERVER=true',
    ],
    database: ['DB_TYPE=sqlite3'],
    security: ['INSTALL_LOCK=true', 'PASSWORD_HASH_ALGO=pbkdf2$1$16'],
    oauth2: ['ENABLED=false'],
    repository: ['ENABLE_PUSH_CREATE_USER=true'],
    'cron.update_checker': ['ENABLED=false'],
  };
  const lines = Object.entries(sections).flatMap(([name, settings]) => [`[${name}]`, ...settings]);
  writeFiles(dir, { 'custom/conf/app.ini': ['I_AM_BEING_UNSAFE_RUNNING_AS_ROOT=true', ...lines].join('\n') });
  const program = join(toolBin('gitea'), 'gitea');
  const config = ['--config', join(dir, 'custom/conf/app.ini')];
  const env = { PATH: process.env.PATH, HOME: dir, USER: 'git', GITEA_WORK_DIR: dir };
  const server = start(program, ['web', ...config], { env, cwd: dir });
  await expect.poll(() => server.output.all).toContain('Starting new Web server');
  const user = [`--username=${login.username}`, `--password=${login.password}`, '--email=owner@example.com'];
  const created = await runProgram(program, ['admin', 'user', 'create', ...config, ...user, '--access-token'], env);
  return { url, login, token: /\b[\da-f]{40}\b/.exec(created)?.[0] };
}
