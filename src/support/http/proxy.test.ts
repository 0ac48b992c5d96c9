import { expect, test } from 'vitest';
import { proxyFor } from './proxy.ts';

const both = { HTTP_PROXY: 'http://plain.test', HTTPS_PROXY: 'secure.test:3128' };

test.each([
  ['https://a.test', both, 'http://secure.test:3128/'],
  ['http://a.test', both, 'http://plain.test/'],
  ['https://a.test', { HTTP_PROXY: 'http://plain.test' }, undefined],
  ['https://a.test', { HTTPS_PROXY: '', https_proxy: 'https://lower.test' }, 'https://lower.test/'],
  ['https://a.test', { ...both, https_proxy: 'http://lower.test' }, 'http://secure.test:3128/'],
  ['https://a.test', { ...both, no_proxy: 'a.test' }, undefined],
  ['http://localhost:80', both, undefined],
  ['http://127.1.2.3', both, undefined],
  ['http://[::1]', both, undefined],
])('%s with %j goes through %s', (url, env, expected) => {
  expect(proxyFor(new URL(url), env)?.url.href).toBe(expected);
});

test.each([
  ['*', 'a.test', true],
  ['b.test, A.test', 'a.test', true],
  ['a.test', 'sub.a.test', true],
  ['a.test', 'nota.test', false],
  ['.a.test', 'sub.a.test', true],
  ['.a.test', 'a.test', false],
  ['*.a.test', 'sub.a.test', true],
  ['a.test:443', 'a.test', true],
  ['a.test:8443', 'a.test', false],
  ['.cluster.local', 'source-controller.flux-system.svc.cluster.local.', true],
  ['.cluster.local.', 'source-controller.flux-system.svc.cluster.local', true],
  ['.svc', 'source-controller.flux-system.svc.cluster.local.', false],
  ['10.0.0.0/8', '10.96.0.1', true],
  ['10.0.0.0/8', '11.0.0.1', false],
  ['10.0.0.0/8', 'a.test', false],
  ['10.0.0.0/99,/,:,[', '10.0.0.1', false],
  ['10.0.0.1:8443', '10.0.0.1:8443', true],
  ['0.1', '10.0.0.1', false],
  ['fd00::/8', '[fd00::1]', true],
  ['fd00::1', '[fd00::1]', true],
  ['[fd00::1]:8443', '[fd00::1]', false],
])('NO_PROXY=%s exempts %s: %s', (NO_PROXY, host, exempt) => {
  expect(proxyFor(new URL(`https://${host}`), { ...both, NO_PROXY }) === undefined).toBe(exempt);
});

test.each(['socks5://me:secret@proxy.test', 'http://me:secret@'])(
  '%s is refused without being quoted',
  (HTTPS_PROXY) => {
    expect(() => proxyFor(new URL('https://a.test'), { HTTPS_PROXY })).toThrow(
      /^HTTPS_PROXY is not an http or https URL$/,
    );
  },
);
