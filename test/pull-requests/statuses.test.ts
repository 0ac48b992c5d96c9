// What the overall status says when not every object is simply planned.
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { startGitHub } from '../support/forges/github.ts';
import { addressOf, reviewing } from '../support/forges/previews.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { gitRepository, greeting, secret } from '../support/worlds/manifests.ts';

const resource = (name) => `resource "terraform_data" "${name}" {}\n`;
const callsShared = 'module "shared" {\n  source = "../shared"\n}\n';

async function start(files) {
  const [world, forge] = [embeddedWorld(), await startGitHub()];
  const review = await reviewing(world, forge);
  await forge.push('main', files);
  function object(name, settings = {}, spec = {}) {
    const made = review.object(name, spec);
    made.spec.branchPlanner = { ...made.spec.branchPlanner, ...settings };
    return made;
  }
  const up = async () =>
    forge.addWebhook(`${await addressOf(await world.up('--listen', '127.0.0.1:0'))}/webhooks`, 'signed');
  return { ...review, world, forge, object, up };
}

test('an affected object that cannot be previewed fails the status, and says why itself', async () => {
  const names = ['typo', 'revoked', 'keyless', 'unset'];
  const { world, forge, object, up, shows, states } = await start({
    'app/main.tf': '# Nothing yet\n',
    'shared/main.tf': '# Nothing yet\n',
    ...Object.fromEntries(names.map((name) => [`${name}/main.tf`, callsShared])),
  });
  await world.declare(
    secret('revoked', { token: 'revoked' }),
    secret('keyless', { tokn: forge.token }),
    object('app'),
    object('typo', { secretRef: { name: 'froge' } }),
    object('revoked', { secretRef: { name: 'revoked' } }),
    object('keyless', { secretRef: { name: 'keyless' } }),
    object('unset', {}, { varsFrom: [{ kind: 'Secret', name: 'absent' }] }),
  );
  const harmless = await forge.push('harmless', { 'app/main.tf': resource('a') });
  const head = await forge.push('change', { 'shared/main.tf': resource('b') });
  const [, pull] = [await forge.open('harmless'), await forge.open('change')];
  await up();
  const problemOf = async (name) =>
    (await world.get(name)).status?.conditions?.find(({ type }) => type === 'PullRequests')?.message;

  await states(head, { ...Object.fromEntries(names.map((name) => [name, 'failure'])), all: 'failure' });
  await states(harmless, { app: 'success', all: 'success' });
  expect(forge.everyStatus(head).map(({ state }) => state)).not.toContain('success');
  await shows(pull, 'The Secret default/froge, with the forge');
  await expect.poll(() => problemOf('typo')).toContain('The Secret default/froge');
  await expect.poll(() => problemOf('revoked')).toContain('Put valid credentials');
  await expect.poll(() => problemOf('keyless')).toContain('needs the key token');
  expect((await world.cli('explain', 'typo')).stdout).toContain('Warning:');

  // Two tokens that work share the overall status too.
  await world.declare(secret('revoked', { token: forge.token }), object('typo'), object('keyless'));
  await states(head, { typo: 'success', revoked: 'success', keyless: 'success', unset: 'failure', all: 'failure' });
  expect(forge.everyStatus(head)).not.toContainEqual(
    expect.objectContaining({ context: 'nigari/default', state: 'success' }),
  );
  await world.declare(object('unset'));
  await states(head, { ...Object.fromEntries(names.map((name) => [name, 'success'])), all: 'success' });
  await expect.poll(() => Promise.all(['typo', 'revoked'].map(problemOf))).toEqual([undefined, undefined]);

  // The second token has no secret for webhooks, and its next poll is an hour away.
  await states(await forge.push('harmless', { 'revoked/a.tf': resource('c') }), {
    app: 'success',
    revoked: 'success',
    all: 'success',
  });
});

test('a commit is not green for one base branch while it fails for another', async () => {
  const { world, forge, object, up, states } = await start({
    'app/main.tf': callsShared,
    'app/sealed.tfvars.json': JSON.stringify({ a: 'ENC[AES256_GCM,data:]', sops: { mac: 'ENC[AES256_GCM,data:]' } }),
    'shared/main.tf': '# Nothing yet\n',
    'stage/main.tf': '# Nothing yet\n',
  });
  await forge.push('stage', { a: '1' });
  const source = gitRepository(
    forge.cloneUrl,
    { ref: { branch: 'stage' }, secretRef: { name: 'git' } },
    { name: 'stage' },
  );
  const onStage = { sourceRef: { kind: 'GitRepository', name: 'stage' } };
  // Its key is missing, so it fails for a change to the module that it calls.
  const app = (settings?) =>
    object('app', settings, {
      tfVarsFiles: ['app/sealed.tfvars.json'],
      decryption: { provider: 'sops', secretRef: { name: 'absent' } },
    });
  await world.declare(source, app(), object('stage', {}, onStage), object('folder-to-come'));
  const harmless = await forge.push('harmless', { 'README.md': 'Read me\n' });
  await forge.open('harmless');
  const head = await forge.push('change', { 'shared/main.tf': resource('a') });
  const toMain = await forge.open('change');
  // Neither of these is needed for a preview.
  forge.deny(/^GET .*\/(statuses$|matching-refs)/, 403);
  await up();
  await states(harmless, { all: 'success' });
  await states(head, { app: 'failure', all: 'failure' });

  // Statuses belong to the commit, so the two pull requests share them.
  const toStage = await forge.open('change', { base: 'stage' });
  const stageHead = await forge.push('second', { 'stage/main.tf': resource('b') });
  await forge.open('second', { base: 'stage' });
  await states(stageHead, { stage: 'success', all: 'success' });
  await states(head, { app: 'failure', all: 'failure' });
  expect(forge.everyStatus(head).map(({ state }) => state)).not.toContain('success');
  expect((await world.get('stage')).status.conditions.map(({ type }) => type)).not.toContain('PullRequests');
  await forge.close(toMain);
  await states(head, { app: 'failure', all: 'success' });

  // The second token has no secret for webhooks, and its next poll is an hour away.
  await world.declare(secret('second', { token: forge.token }), app({ secretRef: { name: 'second' } }));
  await states(await forge.push('second', { b: '1' }), { stage: 'success', all: 'success' });
  await forge.retarget(toStage, 'main');
  await states(head, { app: 'failure', all: 'failure' });

  await world.declare(app({ secretRef: { nme: 'forge' } }));
  await expect
    .poll(() => forge.statuses(head))
    .toContainEqual({
      context: 'nigari/default/app',
      state: 'failure',
      description: 'Affected, and cannot be previewed',
    });
});

test('an author is trusted by the objects that list it, and a merge group gets the result of its pull requests', async () => {
  const { world, forge, object, up, shows, states } = await start({
    'app/main.tf': '# Nothing yet\n',
    'strict/main.tf': '# Nothing yet\n',
  });
  const trusting = (name) => object(name, { trustedAuthors: ['Renovate[bot]', 'outsider'] });
  const as = { login: 'renovate[bot]', id: 20 };
  await forge.push('main', { 'strict.yaml': stringify(object('strict')) });
  await world.declare(trusting('app'), object('strict'));
  await up();

  const update = await forge.push('update', { 'app/main.tf': greeting() });
  const updating = await forge.open('update', { as });
  await states(update, { app: 'success', all: 'success' });

  const files = { 'strict/main.tf': resource('a'), 'strict.yaml': stringify(trusting('strict')) };
  const wide = await forge.push('wide', files);
  const widening = await forge.open('wide', { as });
  expect(await shows(widening, `!allow ${wide}`)).toContain('Not planned until this commit is allowed');
  await states(wide, { strict: 'pending', all: 'pending' });

  const theirs = await forge.push('theirs', { 'app/main.tf': resource('b') }, { fork: true });
  await shows(await forge.open('theirs'), 'comes from a fork');
  await states(theirs, { all: 'pending' });

  const [first, second] = [await forge.enqueue(widening), await forge.enqueue(updating)];
  await states(first, { strict: 'pending', all: 'pending' });
  await states(second, { app: 'success', all: 'pending' });
  await forge.comment(widening, `!allow ${wide}`);
  await states(first, { strict: 'success', all: 'success' });
  await states(second, { app: 'success', all: 'success' });
  expect(await forge.statuses(second)).toContainEqual({
    context: 'nigari/default',
    state: 'success',
    description: 'As previewed before the queue. Objects affected: 2',
  });
});
