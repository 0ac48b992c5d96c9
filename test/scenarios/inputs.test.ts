import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitRepo } from '../support/git/git.ts';
import { certificate, gitHttpServer, gitSshServer, sshKey } from '../support/git/servers.ts';
import { inBothHomes, inBothHomesSwapped } from '../support/worlds/homes.ts';
import { configMap, secret, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const auto = { approvePlan: 'auto' };

inBothHomesSwapped('templates', (newWorld) => {
  test('values, readInputsFromSecrets and main.tf.tpl render, as text, and errors name their cause', async () => {
    const world = await newWorld();
    await world.commit({
      'app/main.tf.tpl': `variable "values" {}\nvariable "own" {}\nvariable "key" { type = list(string) }
{{ range .Values.names }}output "{{ . | lower }}" { value = true }\n{{ end }}
output "all" { value = [var.values.quoted, var.values.port, var.own, var.key[0]] }`,
    });
    const values = { names: ['One', 'Two'], quoted: '${{ .db.text }}', port: '${{ index .db.ports 1 }}' };
    const spec = {
      values,
      enterprise: { unused: true },
      branchPlanner: { enablePathScope: true },
      readInputsFromSecrets: [{ name: 'db', as: 'db' }],
      vars: [
        { name: 'own', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
        { name: 'key', valueFrom: { secretKeyRef: { name: 'db', key: 'ports' } } },
      ],
    };
    const db = secret('db', {
      text: 'a "quoted", "value',
      ports: '[80,9007199254740993]',
      ports__type: '["list","number"]',
    });
    await world.declare(db, terraform('app', { ...spec, ...auto }));
    await world.up();
    await world.applied('app');
    expect(await world.outputs('app')).toEqual({ one: true, two: true });
    expect((await world.json('outputs', 'app', '--show-sensitive')).all).toEqual([
      'a "quoted", "value',
      '9007199254740993',
      'app',
      '80',
    ]);

    await world.declare(terraform('app', { ...spec, values: { a: '${{ .db.absent }}' } }));
    expect(readyOf(await world.until('app', 'VarsGenerationFailed')).message).toContain('absent');
    await world.declare(terraform('app', spec));
    await world.commit({ 'app/main.tf.tpl': '\n{{ uuidv4 }}' });
    expect(readyOf(await world.reconcile('app'))).toMatchObject({
      reason: 'TemplateGenerationFailed',
      message: expect.stringMatching(/app\/main.tf.tpl.*2.*uuidv4/),
    });
  });
});

inBothHomes('files and settings', (newWorld) => {
  test('tfVarsFiles, watchPaths, fileMappings, the CLI configuration and backend settings reach the engine, as inputs', async () => {
    const world = await newWorld();
    const state = join(world.dir, 'elsewhere.tfstate');
    await world.commit({
      'app/main.tf': `variable "size" {}
resource "terraform_data" "files" {
  provisioner "local-exec" {
    command = "cat conf/mapped ~/.tool/home $TF_CLI_CONFIG_FILE > ${world.dir}/seen; echo $PWD/conf/mapped > ${world.dir}/path"
  }
}
output "size" { value = var.size }`,
      'env/prod.tfvars': 'size = 3',
      'docs/watched/note': '1',
    });
    const mapping = (key, location, path) => ({ secretRef: { name: 'files', key }, location, path });
    const spec = {
      tfVarsFiles: ['env/prod.tfvars'],
      watchPaths: ['docs/watched/**'],
      fileMappings: [mapping('a', 'workspace', 'conf/mapped'), mapping('b', 'home', '.tool/home')],
      cliConfigSecretRef: { name: 'cli' },
      backendConfig: { customConfiguration: 'backend "local" {}' },
      backendConfigsFrom: [{ kind: 'ConfigMap', name: 'backend', keys: ['path'] }],
    };
    const data = [
      secret('files', { a: 'first ', b: 'second ' }),
      secret('cli', { 'my.tfrc': 'disable_checkpoint = true' }),
      configMap('backend', { path: state, other: 'x' }),
    ];
    await world.declare(...data, terraform('app', { ...spec, ...auto }));
    await world.up();
    await world.applied('app');
    expect(readFileSync(join(world.dir, 'seen'), 'utf8')).toBe('first second disable_checkpoint = true');
    expect([
      existsSync(readFileSync(join(world.dir, 'path'), 'utf8').trim()),
      existsSync(join(world.env.HOME, '.tool')),
    ]).toEqual([false, false]);
    expect(JSON.parse(readFileSync(state, 'utf8')).outputs.size.value).toBe(3);

    await world.declare(terraform('app', spec));
    await world.until('app', 'TerraformAppliedSucceed');
    await world.declare(secret('files', { a: 'changed', b: 'second ' }));
    await world.until('app', 'TerraformPlannedNoChanges');
    await world.commit({ 'env/prod.tfvars': 'size = 4', 'docs/watched/note': '2', 'docs/other': '' });
    await world.reconcile('app');
    expect((await world.json('explain', 'app')).changed).toEqual(['file docs/watched/note', 'file env/prod.tfvars']);
  });

  test('a private module that moves is a changed input, and an apply uses the one that was planned', async () => {
    const world = await newWorld();
    const library = gitRepo(join(world.dir, 'library'));
    const module = `resource "terraform_data" "run" {
  triggers_replace = file("\${path.module}/word")
  provisioner "local-exec" {
    command = "cat \${path.module}/word >> ${world.dir}/words"
  }
}`;
    library.commit({ 'main.tf': module, word: 'one ' });
    const tls = certificate();
    const server = await gitHttpServer(world.dir, { tls, authorization: `Basic ${btoa('user:qqpassqq')}` });
    await world.commit({ 'app/main.tf': `module "lib" {\n  source = "git::${server.url}/library/.git?ref=main"\n}\n` });
    const login = secret('login', {
      netrc: 'machine 127.0.0.1 login user password qqpassqq',
      ca: String(tls.cert),
      config: '[http]\nsslCAInfo = ~/ca.crt\n',
    });
    const home = (key, path) => ({ secretRef: { name: 'login', key }, location: 'home', path });
    const spec = { fileMappings: [home('netrc', '.netrc'), home('ca', 'ca.crt'), home('config', '.gitconfig')] };
    await world.declare(login, terraform('app', spec));
    await world.up();
    const first = await world.pending('app');

    library.commit({ word: 'two ' });
    await world.loseWorkDir('app');
    await world.approve('app', first);
    await world.applied('app', first);
    expect(readFileSync(join(world.dir, 'words'), 'utf8')).toBe('one ');

    const { planId } = await world.json('replan', 'app');
    expect(await world.pending('app')).toBe(planId);
    expect((await world.history('app'))[0].cause).toEqual({ kind: 'inputs', changed: ['module lib'] });
    await world.approve('app', planId);
    await world.applied('app', planId);

    library.commit({ word: 'three ' });
    expect(readyOf(await world.reconcile('app')).reason).toBe('NoDrift');
    await world.declare(terraform('app', { ...spec, upgradeOnInit: false }));
    await world.until('app', 'NoDrift');
    expect((await world.json('replan', 'app')).outcome).toBe('no-changes');
  });
});

inBothHomes('modules over SSH', (newWorld) => {
  test('a key and known hosts mapped into the home folder are used', async () => {
    const world = await newWorld();
    const library = gitRepo(join(world.dir, 'library'));
    library.commit({ 'main.tf': 'output "word" { value = "private" }\n' });
    const key = sshKey();
    const server = await gitSshServer([key]);
    await world.commit({
      'app/main.tf': `module "lib" {\n  source = "git::${server.url}${library.dir}"\n}\noutput "word" { value = module.lib.word }\n`,
    });
    const fileMappings = ['id_ed25519', 'known_hosts'].map((name) => ({
      secretRef: { name: 'ssh', key: name },
      location: 'home',
      path: `.ssh/${name}`,
    }));
    await world.declare(
      secret('ssh', { id_ed25519: String(key.identity), known_hosts: String(server.knownHosts) }),
      terraform('app', { fileMappings, ...auto }),
    );
    await world.up();
    await world.applied('app');
    expect(await world.outputs('app')).toEqual({ word: 'private' });
  });
});
