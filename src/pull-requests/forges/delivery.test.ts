import { createHmac } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readDelivery } from './index.ts';

describe('readDelivery', () => {
  const signatureHeaders = {
    github: 'x-hub-signature-256',
    gitea: 'x-gitea-signature',
    forgejo: 'x-forgejo-signature',
  };
  const text = fc.string({ unit: 'grapheme', minLength: 1 });

  test('verifies only the body and the secret that were signed', () => {
    const forges = fc.constantFrom(...Object.keys(signatureHeaders));
    const numbers = fc.integer({ min: 1 });
    fc.assert(
      fc.property(
        forges,
        text,
        numbers,
        fc.string(),
        fc.boolean(),
        fc.boolean(),
        (forge, name, number, secret, form, onPull) => {
          const issue = { number, pull_request: onPull ? {} : null };
          const payload = JSON.stringify({ repository: { full_name: name }, issue });
          const body = Buffer.from(form ? new URLSearchParams({ payload }).toString() : payload);
          const signature = createHmac('sha256', secret).update(body).digest('hex');
          const headers = new Headers({
            'content-type': form ? 'application/x-www-form-urlencoded' : 'application/json',
            [`x-${forge}-event`]: 'issue_comment',
            [signatureHeaders[forge]]: forge === 'github' ? `sha256=${signature}` : signature,
          });
          const delivery = readDelivery(headers, body);
          expect(delivery).toMatchObject({
            repository: name,
            about: onPull ? { type: 'pull', number } : { type: 'other' },
          });
          expect([secret, `${secret}x`].map(delivery.signedWith)).toEqual([secret !== '', false]);
          expect(readDelivery(headers, Buffer.from(`${body} `)).signedWith(secret)).toBe(false);
        },
      ),
    );
  });

  test.each([
    ['repo:push', { repository: { full_name: 'a/b' } }, 'a/b', { type: 'push' }],
    [
      'pr:merged',
      { pullRequest: { id: 3, toRef: { repository: { slug: 'b', project: { key: 'A' } } } } },
      'A/b',
      { type: 'pull', number: 3 },
    ],
    ['diagnostics:ping', { test: true }, undefined, { type: 'other' }],
  ])("verifies the body of Bitbucket's %s", (event, payload, repository, about) => {
    const body = JSON.stringify(payload);
    const signature = `sha256=${createHmac('sha256', 'secret').update(body).digest('hex')}`;
    const read = (sent) =>
      readDelivery(new Headers({ 'x-event-key': event, 'x-hub-signature': signature }), Buffer.from(sent));
    expect(read(body)).toMatchObject({ repository, about });
    expect([body, `${body} `].map((sent) => read(sent).signedWith('secret'))).toEqual([true, false]);
  });

  test('takes the password of a service hook of Azure DevOps as its secret', () => {
    const resource = { repository: { remoteUrl: 'https://acme.visualstudio.com/ops/_git/infra' } };
    const body = Buffer.from(JSON.stringify({ eventType: 'git.push', resource }));
    fc.assert(
      fc.property(fc.constantFrom('', 'hook'), text, (user, secret) => {
        const authorization = `Basic ${Buffer.from(`${user}:${secret}`).toString('base64')}`;
        const delivery = readDelivery(new Headers({ authorization }), body);
        expect(delivery).toMatchObject({ repository: 'acme/ops/infra', about: { type: 'push' } });
        expect([secret, `${secret}x`, ''].map(delivery.signedWith)).toEqual([true, false, false]);
        expect([secret, ''].map(readDelivery(new Headers(), body).signedWith)).toEqual([false, false]);
      }),
    );
  });

  test('neither throws on nor verifies anything that is unsigned', () => {
    const named = { repository: { full_name: 'a/b' }, project: { path_with_namespace: 'a/b' } };
    const fields = fc.constantFrom(
      'issue',
      'pull_request',
      'object_kind',
      'object_attributes',
      'merge_request',
      'pullrequest',
      'pullRequest',
      'resource',
    );
    const odd = fc.dictionary(fields, fc.jsonValue()).map((extra) => JSON.stringify({ ...named, ...extra }));
    const forges = fc.constantFrom('gitlab', 'bitbucket', ...Object.keys(signatureHeaders));
    const events = fc.constantFrom('push', 'pull_request', 'issue_comment', 'ping');
    fc.assert(
      fc.property(
        forges,
        events,
        fc.oneof(odd, fc.json(), fc.uint8Array()),
        fc.string(),
        (forge, event, body, secret) => {
          const delivery = readDelivery(
            new Headers({ [forge === 'bitbucket' ? 'x-event-key' : `x-${forge}-event`]: event }),
            Buffer.from(body),
          );
          expect(delivery?.signedWith(secret)).not.toBe(true);
          expect(readDelivery(new Headers(), Buffer.from(body))).toBeUndefined();
        },
      ),
    );
  });
});
