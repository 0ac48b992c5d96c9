// Commands that need no engine.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { nigariBin, start, startNigari } from '../support/cli.ts';
import { tempDir } from '../support/files.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { terraform } from '../support/worlds/manifests.ts';

function plainCli(env = {}) {
  const dir = tempDir();
  const options = { cwd: dir, env: { HOME: dir, KUBECONFIG: join(dir, 'kubeconfig'), ...env } };
  return Object.assign((line) => startNigari(line.split(' '), options).exited, options.env);
}

test('validate names a guardrail rule that does not parse', async () => {
  const cli = plainCli();
  const validate = (...whens) => {
    const rules = whens.map((when, index) => ({ name: `rule-${index}`, when, action: 'warn' }));
    writeFileSync(join(cli.HOME, 'app.yaml'), stringify(terraform('app', { guardrails: { rules } })));
    return cli('validate -f app.yaml');
  };
  const sound = 'resource_changes.exists(r, r.change.?after.orValue(null) in [null, 1])';
  expect((await validate(sound)).code).toBe(0);
  expect(await validate(sound, 'size(resource_changes) >')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(
      /error: app\.yaml:1: Terraform\/default\/app: spec\.guardrails\.rules\[1\]\.when: is not CEL/,
    ),
  });
});

test('create --export prints a manifest without a cluster, and bad input is named', async () => {
  const cli = plainCli({ FLUX_SYSTEM_NAMESPACE: 'flux' });
  const exported = await cli('create app --source Bucket/code --path ./tf --interval 15m --export --terraform /bin/x');
  expect(parse(exported.stdout)).toEqual({
    apiVersion: 'infra.contrib.fluxcd.io/v1alpha2',
    kind: 'Terraform',
    metadata: { name: 'app', namespace: 'flux' },
    spec: { interval: '15m', path: './tf', sourceRef: { kind: 'Bucket', name: 'code', namespace: 'flux' } },
  });
  for (const [line, message] of [
    ['create app --source Chart/x --export', '--source must be'],
    ['create app --source Bucket/x --interval soon --export', 'spec.interval must be a duration'],
    ['create app --source Bucket/x --data here', 'Add --export'],
    ['create app --source Bucket/x', 'No kubeconfig was found'],
    ['suspend', 'name or --all'],
    ['replan one two', 'too many arguments'],
    ['logs --since 1m --since-time 2025-01-31T12:00:00Z', 'cannot be used with'],
  ])
    expect(await cli(line)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect((await cli('version --version v1')).stdout).toMatch(/^nigari \d/);
});

test("logs without a name filters the controller's log, and kubectl's options reach the server", async () => {
  const entry = (second, level, namespace, name) =>
    JSON.stringify({ level, time: `T${second}`, namespace, name, msg: `said ${second}` });
  const logs = {
    first: [entry(1, 'info', 'a', 'app'), entry(3, 'error', 'b', 'app')],
    second: [entry(2, 'error', 'a', 'db'), 'a crash'],
  };
  const requests = [];
  const server = createServer(({ url, headers }, response) => {
    requests.push({ url, headers });
    if (url.includes('/silent/')) return;
    const pod = /pods\/(\w+)\/log/.exec(url)?.[1];
    const spec = { containers: [{ name: 'controller', image: 'nigari:9' }] };
    const items = Object.keys(logs).map((name) => ({ metadata: { name, namespace: 'ops' }, spec }));
    response.end(pod ? logs[pod].join('\n') : JSON.stringify({ items, metadata: {} }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const cli = plainCli();

  const alone = await cli(`version -s ${url} --as ada --as-group dev --token secret`);
  expect(alone.stdout).toContain('controller: nigari:9');
  expect(requests[0].headers).toMatchObject({ 'impersonate-user': 'ada', 'impersonate-group': 'dev' });
  expect(requests[0].headers.authorization).toBeUndefined();

  const clusters = [{ name: 'c', cluster: { server: url, 'insecure-skip-tls-verify': true } }];
  const contexts = [{ name: 'c', context: { cluster: 'c', user: 'u' } }];
  writeFileSync(cli.KUBECONFIG, JSON.stringify({ clusters, contexts, users: [], 'current-context': 'c' }));
  expect((await cli('logs -n a')).stdout).toBe('T1 info Terraform/app.a - said 1\nT2 error Terraform/db.a - said 2\n');
  expect((await cli('logs')).stdout).toContain('a crash');
  const filtered = await cli('logs -n a -A --level=error --name app --tail 5 --since 2m -f -o json');
  expect(filtered.json()).toMatchObject({ msg: 'said 3' });
  expect(requests.at(-1).url).toContain('/log?container=controller&follow=true&tailLines=5&sinceSeconds=120');
  expect((await cli('logs --controller-namespace silent --request-timeout 50ms')).stderr).toContain('did not answer');
  expect((await cli('get --cluster other')).stderr).toContain('no cluster "other"');
});

test('bash completes commands, options, values and object names', async () => {
  const world = embeddedWorld();
  const suspended = (name, metadata?) => terraform(name, { suspend: true }, metadata);
  await world.declare(suspended('app'), suspended('db'), suspended('dns', { namespace: 'edge' }));
  await world.run();
  const data = `--data ${world.data}`;
  const expected = {
    re: 'replan reconcile resume rename',
    'show ""': 'plan help',
    'force-unlock app --lo': '--lock-id',
    'get --output = j': 'json',
    'get --output=j': '--output=json',
    'completion ""': 'bash zsh fish',
    [`${data} replan terraform ""`]: 'app db',
    [`show plan ${data} -n edge d`]: 'dns',
    [`${data} get -n ""`]: 'default edge',
    [`${data} approve app -f ""`]: '',
    'get ""': '',
  };
  const script = `
    nigari() { "${process.execPath}" "${nigariBin}" "$@"; }
    source <(nigari completion bash)
    read -r _ _ _ _ completer _ < <(complete -p nigari)
    tab() { COMP_WORDS=(nigari "$@"); COMP_CWORD=$#; "$completer"; echo "\${COMPREPLY[*]}"; }
    ${Object.keys(expected)
      .map((words) => `tab ${words}`)
      .join('\n')}`;
  const { stdout, stderr } = await start('bash', ['--norc', '-c', script], { cwd: world.dir, env: world.env }).exited;
  expect(stderr).toBe('');
  expect(stdout.split('\n').slice(0, -1)).toEqual(Object.values(expected));
});
