import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../../test/support/files.ts';
import { answerFirstProbe, installRelay, parseCall, readCall } from './relay.ts';

const odd = 'it\'s "$(false)" \\n %s\né';

async function relayed(args, reply) {
  const cwd = realpathSync(tempDir());
  const dir = join(cwd, "the relay's folder");
  const env = installRelay(dir, 'tofu', { PATH: '/nowhere', 'TF_VAR_my-name': odd, call: 'mine' });
  const child = spawn(env.TG_TF_PATH, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe', 'pipe'] });
  const ended = Promise.all([once(child, 'exit'), text(child.stdout), text(child.stderr)]);
  const [line] = await once(createInterface({ input: child.stdio[3] }), 'line');
  const call = readCall(dir, line);
  expect(call).toMatchObject({ cwd, args, env });
  call.answer(reply);
  const [[code], stdout, stderr] = await ended;
  expect(readdirSync(dir).sort()).toEqual(['bin', 'tofu']);
  return { code, stdout, stderr };
}

test('a call and its reply pass the relay unchanged', async () => {
  const reply = { code: 2, stdout: odd, stderr: `${odd}\n` };
  expect(await relayed(['plan', '', odd], reply)).toEqual(reply);
});

test('a forwarded call has its own environment', async () => {
  const script = 'process.stdout.write(process.env["TF_VAR_my-name"] + process.env.call); process.exitCode = 3';
  expect(await relayed(['-e', script], { forward: process.execPath })).toMatchObject({ code: 3, stdout: `${odd}mine` });
});

test('any call is read back', () => {
  const word = fc.string({ unit: fc.constantFrom(...'a=1 \n') });
  fc.assert(
    fc.property(fc.array(word), fc.dictionary(fc.stringMatching(/^[A-Z-]+$/), word), (args, env) => {
      const fields = ['/dir', args.length, ...args, ...Object.entries(env).map((entry) => entry.join('='))];
      expect(parseCall(fields.map((field) => `${field}\0`).join(''))).toEqual({ cwd: '/dir', args, env: { ...env } });
    }),
  );
});

test("only Terragrunt's first look for tofu is kept from the real program", () => {
  const dir = tempDir();
  writeFiles(dir, { 'bin/tofu': '#!/bin/sh\necho "real $1"' });
  spawnSync('chmod', ['+x', join(dir, 'bin/tofu')]);
  const env = installRelay(join(dir, 'relay'), 'tofu', { PATH: join(dir, 'bin') });
  const tofu = (arg) => spawnSync('tofu', [arg], { env, encoding: 'utf8' }).stdout;
  answerFirstProbe(join(dir, 'relay'));
  expect([tofu('-version'), tofu('-version')]).toEqual(['', 'real -version\n']);
  answerFirstProbe(join(dir, 'relay'));
  expect(tofu('fmt')).toBe('real fmt\n');
});
