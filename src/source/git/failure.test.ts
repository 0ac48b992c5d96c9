import { expect, test } from 'vitest';
import { gitFailure } from './failure.ts';

const advice = (url, said) =>
  gitFailure({ url, secrets: [] }, `fatal: unable to access '${url}/': ${said}\n`, 128).message;

test.each([
  'GnuTLS recv error (-12): A TLS fatal alert has been received.',
  'GnuTLS recv error (-110): The TLS connection was non-properly terminated.',
  'gnutls_handshake() failed: Handshake failed',
  'getpeername() failed with errno 107: Transport endpoint is not connected',
  'Recv failure: Connection reset by peer',
  'Send failure: Broken pipe',
  'Failed sending HTTP request',
  'Empty reply from server',
])('an HTTPS server that hangs up may want a client certificate: %s', (said) => {
  expect(advice('https://git.test/repo', said)).toContain('client certificate');
});

test.each([
  ['http://git.test/repo', 'Recv failure: Connection reset by peer'],
  ['https://git.test/repo', 'Failed to connect to git.test port 443 after 0 ms: Connection refused'],
])('%s is not asked for a certificate after: %s', (url, said) => {
  expect(advice(url, said)).toContain('this machine can reach the server');
});
