import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../support/errors.ts';
import { changedManifests, changedSpec } from '../impact/manifest-change.ts';
import { parseConfig } from './config.ts';
import { isRepository, isSameRepository, locate, siblingUrl } from './location.ts';
import { previewSettingsOf } from './preview-settings.ts';

const place = { namespace: 'flux-system', name: 'branch-planner' };

test.each([
  ['https://github.com/org/infra.git', {}, ['github', 'https://api.github.com', 'org/infra']],
  ['ssh://git@github.example.com/org/infra', {}, ['github', 'https://github.example.com', 'org/infra']],
  ['https://gitlab.com/a/b/infra.git/', {}, ['gitlab', 'https://gitlab.com', 'a/b/infra']],
  [
    'https://example.com/lab/a/b/c',
    { provider: 'gitlab', apiUrl: 'https://example.com/lab/api/v4' },
    ['gitlab', 'https://example.com/lab/api/v4', 'a/b/c'],
  ],
  ['http://127.0.0.1:3000/org/infra.git', { provider: 'gitea' }, ['gitea', 'http://127.0.0.1:3000', 'org/infra']],
  ['https://me@bitbucket.org/acme/infra.git', {}, ['bitbucket', 'https://api.bitbucket.org', 'acme/infra']],
  ['ssh://git@altssh.bitbucket.org:443/acme/infra', {}, ['bitbucket', 'https://api.bitbucket.org', 'acme/infra']],
  ['https://git.test/code/scm/ops/infra.git', {}, ['bitbucketserver', 'https://git.test/code', 'ops/infra']],
  ['ssh://git@bitbucket.test:7999/~ann/infra.git', {}, ['bitbucketserver', 'https://bitbucket.test', '~ann/infra']],
  ['https://gitlab.test/scm/ops/infra.git', {}, ['gitlab', 'https://gitlab.test', 'scm/ops/infra']],
  ['https://acme@dev.azure.com/acme/My%20Ops/_git/infra', {}, ['azure', 'https://dev.azure.com', 'acme/My Ops/infra']],
  ['https://dev.azure.com/acme/_git/infra', {}, ['azure', 'https://dev.azure.com', 'acme/infra/infra']],
  ['git@ssh.dev.azure.com:v3/acme/ops/infra', {}, ['azure', 'https://dev.azure.com', 'acme/ops/infra']],
  ['ssh://acme@vs-ssh.visualstudio.com/v3/acme/ops/infra', {}, ['azure', 'https://dev.azure.com', 'acme/ops/infra']],
  [
    'https://acme.visualstudio.com/DefaultCollection/ops/_git/infra',
    {},
    ['azure', 'https://dev.azure.com', 'acme/ops/infra'],
  ],
  ['https://acme.visualstudio.com/_git/infra', {}, ['azure', 'https://dev.azure.com', 'acme/infra/infra']],
  ['ssh://git.test:22/tfs/Main/ops/_git/infra', {}, ['azure', 'https://git.test/tfs', 'Main/ops/infra']],
  ['https://git.test/tfs/Main/_git/infra', {}, ['azure', 'https://git.test/tfs', 'Main/infra/infra']],
])('%s is located', (url, settings, expected) => expect(Object.values(locate(url, settings))).toEqual(expected));

test.each([
  ['https://bitbucket.org/acme/infra', 'git@bitbucket.org:acme/infra.git', 'acme/infra'],
  ['https://bitbucket.test/scm/ops/infra.git', 'ssh://git@bitbucket.test:7999/ops/infra.git', 'OPS/infra'],
  [
    'https://dev.azure.com/acme/My%20Ops/_git/infra',
    'ssh://git@ssh.dev.azure.com/v3/acme/My%20Ops/infra',
    'acme/My Ops/infra',
  ],
])('%s and %s are one repository', (http, ssh, name) => {
  expect([isSameRepository(http, ssh), isRepository(http, name), isRepository(ssh, name)]).toEqual([true, true, true]);
  expect([isSameRepository(http, `${ssh}2`), isRepository(http, `${name}2`)]).toEqual([false, false]);
});

test('a fork is fetched from the host of the source', () => {
  const urls = ['https://me@bitbucket.org/acme/infra/', 'git@bitbucket.org:acme/infra.git'];
  expect(urls.map((url) => siblingUrl(url, 'ann/ops'))).toEqual([
    'https://me@bitbucket.org/ann/ops.git',
    'git@bitbucket.org:ann/ops.git',
  ]);
});

test('any URL is located on its own host or service, or refused', () => {
  const hosts = fc.constantFrom('git.test', 'dev.azure.com', 'a.visualstudio.com', 'bitbucket.org', 'stash.test');
  const parts = fc.array(fc.constantFrom('scm', '_git', 'v3', 'tfs', 'a', '', '..', '%', '%2F', 'b.test', '@'), {
    maxLength: 6,
  });
  fc.assert(
    fc.property(hosts, parts, (host, path) => {
      try {
        const { hostname } = new URL(locate(`https://${host}/${path.join('/')}`, {}).apiUrl);
        expect([host, 'dev.azure.com', 'api.bitbucket.org']).toContain(hostname);
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
    }),
  );
});

test('the list of resources is read as people save it, or refused by name', () => {
  const { resources, secret } = parseConfig(place, {
    resources: '\ufeff# All\r\n- namespace: a\r\n- name: b\r\n---\r\n',
  });
  expect([resources, secret.name]).toEqual([
    [{ namespace: 'a' }, { namespace: 'flux-system', name: 'b' }],
    'branch-planner-token',
  ]);
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json()), (text) => {
      try {
        for (const { namespace } of parseConfig(place, { resources: text }).resources) expect(namespace).toBeTruthy();
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
      }
    }),
  );
});

test("a tenant cannot have the operator's token sent elsewhere", async () => {
  const target = (url, branchPlanner, hosts?, provider?) =>
    previewSettingsOf(
      { sources: { gitSpec: () => ({ url, provider }) } },
      { namespace: 'team', name: 'app', spec: { branchPlanner, sourceRef: { kind: 'GitRepository', name: 'repo' } } },
      { secret: place, resources: [{ namespace: 'team' }], hosts },
      async () => ({ data: {} }),
    );
  const github = 'https://github.com/org/infra';
  expect((await target(github, {})).secretName).toEqual(place);
  await expect(target(github, { provider: 'github', apiUrl: 'https://other.example' })).rejects.toThrow(
    'is not sent to',
  );
  await expect(target('https://gitlab.other.example/a/b', {}, ['github.com'])).rejects.toThrow('is not sent to');
  expect((await target('ssh://git@ssh.dev.azure.com/v3/a/b/c', {})).secretName).toEqual(place);
  // A source with a provider is fetched with the forge's token.
  const fetchedAt = (url) => target(url, { apiUrl: 'https://api.github.com' }, ['github.com'], 'github');
  await expect(fetchedAt('https://other.example/org/infra')).rejects.toThrow('is not sent to other.example');
  expect((await fetchedAt(github)).secretName).toEqual(place);
  expect(await target(github, { enabled: false })).toBeUndefined();
});

const manifest = (spec) =>
  JSON.stringify({
    apiVersion: 'infra.contrib.fluxcd.io/v1alpha2',
    kind: 'Terraform',
    metadata: { name: 'app' },
    spec,
  });
const view = (files) => ({
  kind: (path) => (files[path] ? 'file' : undefined),
  read: (path) => Buffer.from(files[path]),
});
const change = (spec, base, head) =>
  changedSpec(
    { namespace: 'team', name: 'app', spec },
    changedManifests(Object.keys({ ...base, ...head }), view(base), view(head)),
  );

test('a changed manifest gives values, and never a Secret, an account, a pod or a backend', () => {
  const stolen = { secretKeyRef: { name: 'admin', key: 'key' } };
  const grabs = {
    serviceAccountName: 'admin',
    workspace: 'production',
    varsFrom: [{ kind: 'Secret', name: 'admin' }],
    readInputsFromSecrets: [{ name: 'admin', as: 'a' }],
    fileMappings: [{ secretRef: stolen.secretKeyRef, location: 'home', path: 'x' }],
    cliConfigSecretRef: { name: 'admin' },
    backendConfig: { secretSuffix: 'other' },
    backendConfigsFrom: [{ kind: 'Secret', name: 'admin' }],
    cloud: { organization: 'o', workspaces: { name: 'w' } },
    runnerPodTemplate: { spec: { image: 'other' } },
  };
  fc.assert(
    fc.property(fc.subarray(Object.entries(grabs)), fc.string(), (fields, value) => {
      const base = { path: 'app', vars: [{ name: 'a', value: null }] };
      const live = { ...base, vars: [...base.vars, { name: 'overlay', value: 1 }] };
      const head = {
        ...base,
        ...Object.fromEntries(fields),
        vars: [
          { name: 'a', value },
          { name: 'b', valueFrom: stolen },
        ],
      };
      const { spec, ignored } = change(live, { 'a.yaml': manifest(base) }, { 'a.yaml': manifest(head) });
      expect(spec).toEqual({ path: 'app', vars: [{ name: 'a', value }, live.vars[1]] });
      expect(ignored).toHaveLength(fields.length + 1);
    }),
  );
});

test("another cluster's manifest is not the object's, and a broken one is an error", () => {
  const spec = (path, value) => ({ path, vars: [{ name: 'a', value }] });
  const live = spec('production', 1);
  expect(
    change(live, { 's.yaml': manifest(spec('staging', 1)) }, { 's.yaml': manifest(spec('staging', 2)) }).spec,
  ).toBe(live);
  expect(() => change(live, { 'p.yaml': manifest(live) }, { 'p.yaml': '{' })).toThrow('p.yaml:1');
  expect(() => change(live, { 'p.yaml': manifest(live) }, { 'p.yaml': manifest({ ...live, var: 1 }) })).toThrow(
    'spec.var',
  );
});
