import { expect, test } from 'vitest';
import { HttpError } from '../support/http/errors.ts';
import { downloadFailure } from './http.ts';

const advice = (code, url = 'https://registry.test') =>
  downloadFailure(new HttpError(code, { type: 'connection', code }, new URL(url)), 1).message;

test.each([
  'ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED',
  'ERR_SSL_TLSV1_ALERT_UNKNOWN_CA',
  'ERR_SSL_SSLV3_ALERT_HANDSHAKE_FAILURE',
  'ERR_SSL_SSL/TLS_ALERT_HANDSHAKE_FAILURE',
  'ECONNRESET',
  'EPIPE',
  'ENOTCONN',
])('after %s, an HTTPS server may want a client certificate', (code) => {
  expect(advice(code)).toContain('client certificate');
  expect(advice(code)).not.toContain('insecure');
});

test('plain HTTP is suggested only for a server that does not answer in TLS', () => {
  expect(advice('ERR_SSL_WRONG_VERSION_NUMBER')).toContain('set insecure: true');
});

test('a server that is down, or speaks plain HTTP, is not said to want a certificate', () => {
  expect(advice('ECONNREFUSED')).not.toContain('certificate');
  expect(advice('ECONNRESET', 'http://registry.test')).not.toContain('certificate');
});
