// What the engine is given besides code: environment, arguments, backend settings and the lock file.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellWord } from '../../support/process/shell.ts';
import { lockedProviders } from '../formats/lock-file.ts';
import { backendSettings } from './backend.ts';
import { passEnv } from './environment.ts';
import { argumentsIn, variableArgsIn } from './variable-args.ts';

test('a matched variable is passed, or named in a message', () => {
  const special =
    'TF_CLI_ARGS TF_CLI_ARGS_plan TF_WORKSPACE TF_DATA_DIR TF_LOG TF_LOG_PATH TF_INPUT TF_PLUGIN_CACHE_DIR';
  const names = fc.constantFrom(...special.split(' '), 'NIGARI_PLAN_KEY', 'TF_VAR_a', 'AWS_REGION');
  fc.assert(
    fc.property(fc.dictionary(names, fc.constantFrom('1', 'dev', '/a/b')), (given) => {
      const { env, refusals, warnings } = passEnv(given, ['*'], 'default');
      const named = [...refusals, ...warnings].map((message) => /matches (\w+),/.exec(message)[1]);
      expect([...Object.keys(env), ...named].sort()).toEqual(Object.keys(given).sort());
      expect(Object.keys(env).filter((name) => /CLI_ARGS|WORKSPACE|DATA_DIR|NIGARI/.test(name))).toEqual([]);
    }),
  );
});

test('what holds anyway is no fault, and a log may go to a file', () => {
  const log = { TF_LOG: 'debug', TF_LOG_PATH: '/logs/engine' };
  const given = { TF_WORKSPACE: 'dev', TF_INPUT: '0', TF_CLI_ARGS: '', ...log };
  expect(passEnv(given, ['TF_*'], 'dev')).toEqual({ env: log, refusals: [], warnings: [] });
});

test('quoted arguments come back as they were', () => {
  fc.assert(
    fc.property(fc.array(fc.string({ minLength: 1 })), (words) => {
      expect(argumentsIn(words.map(shellWord).join(' '))).toEqual(words);
    }),
  );
  expect(variableArgsIn(`-replace=a.b -var "a=b \\"c\\"" --var-file=x\\ y.tfvars`)).toEqual([
    '-var=a=b "c"',
    '--var-file=x y.tfvars',
  ]);
});

test('a JSON map stays the same JSON, in which HCL finds no template', () => {
  fc.assert(
    fc.property(fc.dictionary(fc.stringMatching(/^[a-z ]+$/), fc.stringMatching(/^[a$%{}"\\/\n]*$/)), (map) => {
      const { file, args } = backendSettings({ headers: JSON.stringify(map, null, 2) }, 'f');
      const value = args[0].replace('-backend-config=headers=', '');
      expect([file, JSON.parse(value), /[$%]\{|\n/.test(value)]).toEqual(['', { ...map }, false]);
    }),
  );
});

test('credentials in JSON stay out of the process list', () => {
  expect(backendSettings({ credentials: '{"key": "a"}' }, 'f').args).toEqual(['-backend-config=f']);
});

test('a lock file is read as people save it', () => {
  const entry = (host) =>
    `provider "${host}/a/b" {\n  version = "1.0.0" # was "0.9.0" }\n  constraints = "~> 1.0, 1.0.0"\n}\n`;
  const text = `\ufeff${entry('x.org')}/* ${entry('y.org')} */\n`.replaceAll('\n', '\r\n');
  expect(lockedProviders(text)).toEqual([
    { host: 'x.org', name: 'a/b', version: '1.0.0', constraints: ['~> 1.0', '1.0.0'] },
  ]);
});
