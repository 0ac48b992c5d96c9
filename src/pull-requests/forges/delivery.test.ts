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

  test('neither throws on nor verifies anything that is unsigned', () => {
    const named = { repository: { full_name: 'a/b' }, project: { path_with_namespace: 'a/b' } };
    const fields = fc.constantFrom('issue', 'pull_request', 'object_kind', 'object_attributes', 'merge_request');
    const odd = fc.dictionary(fields, fc.jsonValue()).map((extra) => JSON.stringify({ ...named, ...extra }));
    const forges = fc.constantFrom('gitlab', ...Object.keys(signatureHeaders));
    const events = fc.constantFrom('push', 'pull_request', 'issue_comment', 'ping');
    fc.assert(
      fc.property(
        forges,
        events,
        fc.oneof(odd, fc.json(), fc.uint8Array()),
        fc.string(),
        (forge, event, body, secret) => {
          const delivery = readDelivery(new Headers({ [`x-${forge}-event`]: event }), Buffer.from(body));
          expect(delivery?.signedWith(secret)).not.toBe(true);
          expect(readDelivery(new Headers(), Buffer.from(body))).toBeUndefined();
        },
      ),
    );
  });
});
