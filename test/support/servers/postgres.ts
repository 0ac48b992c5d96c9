import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { start } from '../cli.ts';
import { tempDir, writeFiles } from '../files.ts';
import { freePort } from '../processes.ts';
import { toolBin } from '../tools.ts';

export const postgresPassword = 'qq-database-password';

/** PostgreSQL refuses to run as root. In a user namespace of its own, root appears as `nobody`. */
function program(name, ...args) {
  const unprivileged = process.getuid?.() === 0 ? ['unshare', '--map-user=65534', '--map-group=65534'] : [];
  const [command, ...rest] = [...unprivileged, join(toolBin('postgres'), name), ...args];
  return start(command, rest, { env: { PATH: process.env.PATH, LC_ALL: 'C' } });
}

async function outputOf({ exited }) {
  const result = await exited;
  expect(result.code, result.all).toBe(0);
  return result.stdout.trim();
}

/** A real PostgreSQL on loopback until the test ends, which asks for a password. */
export async function startPostgres() {
  const [dir, port] = [tempDir(), await freePort()];
  const data = join(dir, 'data');
  const url = `postgres://nigari:${postgresPassword}@127.0.0.1:${port}/postgres?sslmode=disable`;
  writeFiles(dir, { password: postgresPassword });
  const account = ['--username=nigari', '--auth=scram-sha-256', `--pwfile=${join(dir, 'password')}`];
  await outputOf(program('initdb', '--no-sync', '--encoding=UTF8', ...account, data));

  let server;
  /** Ends every session at once, as a crash does, but leaves no shared memory behind. */
  const stop = () => server.signal('SIGQUIT');
  async function resume() {
    const settings = ['--listen_addresses=127.0.0.1', `--port=${port}`, '--unix_socket_directories=', '--fsync=off'];
    server = program('postgres', '-D', data, ...settings);
    onTestFinished(stop);
    await expect.poll(() => server.output.all).toContain('ready to accept connections');
  }
  await resume();

  const psql = (...statements) => program('psql', '-XAt', ...statements.map((sql) => `--command=${sql}`), url);
  const query = (sql) => outputOf(psql(sql));
  const row = (workspace) => `FROM terraform_remote_state.states WHERE name = '${workspace}'`;
  const locks = "FROM pg_locks WHERE locktype = 'advisory'";

  /** Takes a workspace's lock in another session, as the engines do. Returns a function that ends that session. */
  async function lock(workspace) {
    const session = psql(`SELECT pg_advisory_lock(id) ${row(workspace)}`, 'SELECT pg_sleep(3600)');
    await expect.poll(() => query(`SELECT count(*) ${locks}`)).toBe('1');
    return async () => {
      expect(await query(`SELECT pg_terminate_backend(pid, 60000) ${locks}`)).toBe('t');
      await session.exited;
    };
  }

  return { url, query, lock, stop, resume, read: (workspace = 'default') => query(`SELECT data ${row(workspace)}`) };
}
