import fc from 'fast-check';
import { expect, test } from 'vitest';
import { proxyIn, tlsIn } from './connection.ts';

const secretOf = (texts: Record<string, string>) =>
  Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, Buffer.from(text)]));
const certificate = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----';

test("any login reaches the proxy as it was written, without echo's line end", () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1 });
  fc.assert(
    fc.property(fc.constantFrom('http', 'https', 'socks5'), text, text, (scheme, username, password) => {
      const url = proxyIn(
        secretOf({ address: `${scheme}://old:login@proxy:1\r\n`, username, password: `${password}\n` }),
      );
      expect([url.host, url.username, url.password].map(decodeURIComponent)).toEqual(['proxy:1', username, password]);
    }),
  );
});

test.each(['', 'proxy:3128', 'ftp://proxy', 'socks5:', 'http://me:100%@proxy', `http://${'a'.repeat(2048)}`])(
  'the address %#  is refused',
  (address) => expect(() => proxyIn(secretOf({ address }))).toThrow('proxySecretRef has no valid address'),
);

test('ca.crt wins over the older caFile', () => {
  expect(tlsIn(secretOf({ caFile: `\ufeff${certificate.replaceAll('\n', '\r\n')}` })).extraCa).toEqual([certificate]);
  expect(tlsIn(secretOf({ 'ca.crt': certificate, caFile: 'outdated' })).extraCa).toEqual([certificate]);
});

test.each<[Record<string, string>, string]>([
  [{ ca: certificate }, 'has neither ca.crt'],
  [{ 'ca.crt': 'text' }, 'has no certificate in ca.crt'],
  [{ 'tls.crt': certificate }, 'has only one of'],
  [{ certFile: certificate, keyFile: 'text' }, 'that are no pair'],
])('the certificates %j are refused', (texts, message) => {
  expect(() => tlsIn(secretOf(texts))).toThrow(message);
});
