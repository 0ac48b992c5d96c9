import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../support/errors.ts';
import { credentialIn, execPlugin } from './exec-plugin.ts';

const apiVersion = 'client.authentication.k8s.io/v1';
const exec = { apiVersion, command: 'login' };

test.for([
  [{ apiVersion }, 'did not print an ExecCredential'],
  [{ apiVersion: `${apiVersion}beta1`, status: { token: 'a' } }, 'another version'],
  [{ apiVersion, status: {} }, 'neither'],
  [{ apiVersion, status: { token: 'a', clientKeyData: 'b' } }, 'only one'],
])('%j is refused', ([answer, message]) => {
  expect(() => credentialIn(JSON.stringify(answer), exec)).toThrow(message);
});

test('whatever a plugin prints gives a credential, or an error that does not quote it', () => {
  const answer = fc.record({ apiVersion: fc.constantFrom(apiVersion, 'hunter22'), status: fc.jsonValue() });
  const outputs = fc.oneof(
    answer.map((value) => JSON.stringify(value)),
    fc.string().map((text) => `${text}hunter22`),
  );
  fc.assert(
    fc.property(outputs, (output) => {
      try {
        const { token, clientKeyData } = credentialIn(output, exec);
        expect(token || clientKeyData).toBeTruthy();
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
        expect(error.message).not.toContain('hunter22');
      }
    }),
  );
});

test.for([
  [null, 1],
  ['2999-01-01T00:00:00Z', 1],
  ['2001-01-01T00:00:00Z', 2],
])('with the expiry %s, two rounds of callers run the plugin %i times', async ([expirationTimestamp, runs]) => {
  const answer = JSON.stringify({ apiVersion, status: { token: '%s', expirationTimestamp } });
  const plugin = execPlugin({ apiVersion, command: 'sh', args: ['-c', `printf '${answer}' $$`] }, () => ({}));
  const round = () => Promise.all([plugin.credential(), plugin.credential()]);
  const given = [...(await round()), ...(await round())];
  expect(new Set(given.map(({ token }) => token)).size).toBe(runs);
});
