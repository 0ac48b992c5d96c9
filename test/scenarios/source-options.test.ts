import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitRepo } from '../support/git/git.ts';
import { gitHttpServer } from '../support/git/servers.ts';
import { checkers, sshSigner } from '../support/git/signers.ts';
import { inBothHomesSwapped } from '../support/worlds/homes.ts';
import { gitRepository, greeting, secret, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

inBothHomesSwapped('includes and signatures', (newWorld) => {
  test("an included source's commit is planned only while its signer is trusted", async () => {
    const world = await newWorld();
    world.env.PATH += `:${checkers}`;
    const [ada, bob, lib] = [sshSigner(), sshSigner(), gitRepo(join(world.dir, 'lib'))];
    const url = `${(await gitHttpServer(world.dir)).url}/lib/.git`;
    const verify = { secretRef: { name: 'keys' } };
    const declareLib = (spec = {}) =>
      world.declare(gitRepository(url, { interval: '1s', verify, ...spec }, { name: 'lib' }));
    const trust = ({ publicKey }) => world.declare(secret('keys', { 'team.sshpub': publicKey }));
    const fails = (text) => world.until('app', 'ArtifactFailed', (object) => readyOf(object).message.includes(text));

    ada.commit(lib, { 'modules/greeting/main.tf': greeting() });
    await world.commit({ 'app/main.tf': 'module "greeting" {\n  source = "../shared/greeting"\n}\n' });
    await world.source({ include: [{ repository: { name: 'lib' }, fromPath: 'modules', toPath: 'shared' }] });
    await world.declare(terraform('app'));
    await world.up();
    await fails('spec.include: GitRepository/');
    await declareLib();
    await fails('spec.verify.secretRef: Secret/');
    await trust(ada);
    const first = await world.pending('app');

    ada.commit(lib, { 'modules/greeting/main.tf': greeting().replace('World', 'Moon') });
    const second = await world.pending('app', { not: [first] });
    await trust(bob);
    await fails('which is not trusted');
    await world.declare(terraform('app', { approvePlan: second }));
    await fails('which is not trusted');
    expect(await world.history('app')).not.toContainEqual(expect.objectContaining({ result: 'applied' }));
    await trust(ada);
    await world.applied('app', second);
    expect(JSON.stringify(await world.state('app'))).toContain('Hello, Moon!');
    expect((await world.json('audit')).items[0].includedRevisions).toEqual({
      lib: `main@sha1:${lib.git('rev-parse', 'HEAD').trim()}`,
    });

    await declareLib({ suspend: true });
    await trust(bob);
    await fails('have changed while it is suspended');
  });
});
