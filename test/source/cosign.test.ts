import { expect, test } from 'vitest';
import { sourceFetcher } from '../support/servers/artifacts.ts';
import { cosignSigner } from '../support/servers/cosign.ts';
import { inFrontOf, startRegistry } from '../support/servers/registry.ts';

const index = 'application/vnd.oci.image.index.v1+json';

async function registryWithApp() {
  const registry = await startRegistry();
  const verify = { provider: 'cosign', secretRef: { name: 'keys' } };
  const { fetch } = sourceFetcher('OCIRepository', { url: `${registry.url}/app`, insecure: true, verify });
  const digest = await registry.push('app', 'latest', { 'main.tf': 'first' });
  const verified = (signer, spec = {}) => fetch({ verifySecret: { 'cosign.pub': signer.publicKey }, ...spec });
  return { registry, fetch, verified, digest, reference: `${registry.host}/app@${digest}` };
}

async function manifestAt({ host }, tag) {
  const accept = `${index}, application/vnd.oci.image.manifest.v1+json`;
  return (await fetch(`http://${host}/v2/app/manifests/${tag}`, { headers: { accept } })).json();
}

test.each([
  ['tag', '.sig'],
  ['bundle', ''],
])('a signature in a %s counts for its own artifact and key only', async (form, ending) => {
  const { registry, fetch, verified, digest, reference } = await registryWithApp();
  const [ada, bob] = await Promise.all([cosignSigner(), cosignSigner()]);
  await fetch({ verify: undefined });
  await expect(verified(ada)).rejects.toThrow(`spec.verify: ${registry.url}/app@${digest} has no cosign signature.`);

  await ada.sign(reference, form);
  const expected = { revision: `latest@${digest}`, files: { 'main.tf': 'first' } };
  const verifySecret = { 'bob.pub': bob.publicKey, 'ada.pub': `\ufeff${ada.publicKey.replaceAll('\n', '\r\n')}` };
  expect(await fetch({ verifySecret })).toEqual(expected);
  await expect(verified(bob)).rejects.toThrow('has no cosign signature by a trusted key');
  await bob.sign(reference, form);
  expect(await verified(bob)).toEqual(expected);

  const next = await registry.push('app', 'latest', { 'main.tf': 'second' });
  const tagOf = (of) => `${of.replace(':', '-')}${ending}`;
  await registry.pushManifest('app', tagOf(next), await manifestAt(registry, tagOf(digest)));
  await expect(verified(ada)).rejects.toThrow('has no cosign signature by a trusted key');
  expect((await verified(ada, { ref: { digest } })).files).toEqual(expected.files);
});

test.each([
  ['rsa', { modulusLength: 2048 }, 'bundle'],
  ['ec', { namedCurve: 'P-384' }, 'bundle'],
  ['ec', { namedCurve: 'P-384' }, 'tag'],
])('an imported %s key %j signs a %s', async (type, options, form) => {
  const { verified, digest, reference } = await registryWithApp();
  const signer = await cosignSigner(type, options);
  await signer.sign(reference, form);
  expect((await verified(signer)).revision).toBe(`latest@${digest}`);
});

test("cosign 3's signature with an Ed25519 key is refused by name", async () => {
  const { verified, reference } = await registryWithApp();
  const signer = await cosignSigner('ed25519');
  await signer.sign(reference, 'bundle');
  await expect(verified(signer)).rejects.toThrow('Ed25519ph, which is not supported');
});

test('an attestation is no signature, and bundles are found on any page of the referrers API', async () => {
  const { registry, verified, digest, reference } = await registryWithApp();
  const ada = await cosignSigner();
  await ada.attest(reference);
  await expect(verified(ada)).rejects.toThrow('has no cosign signature.');
  await ada.sign(reference, 'bundle');

  // This registry lacks the API, so a server in front of it answers as the distribution specification says.
  const { manifests } = await manifestAt(registry, digest.replace(':', '-'));
  const front = await inFrontOf(registry.host, ({ url }, response) => {
    if (url.includes('/manifests/sha256-')) return response.writeHead(404).end();
    if (!url.includes('/referrers/')) return undefined;
    const page = Number(url.split('?page=')[1] ?? 0);
    if (page + 1 < manifests.length) response.setHeader('link', `<?page=${page + 1}>; rel="next"`);
    return response.end(JSON.stringify({ schemaVersion: 2, mediaType: index, manifests: [manifests[page]] }));
  });
  expect(manifests).toHaveLength(2);
  expect((await verified(ada, { url: `oci://${front.host}/app` })).revision).toBe(`latest@${digest}`);
});
