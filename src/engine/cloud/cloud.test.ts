import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createHttpsServer, request } from 'node:https';
import { connect } from 'node:net';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { certificate, listen } from '../../../test/support/git/servers.ts';
import { tokenFor, tokenIn } from './config.ts';
import { proxyFor, tunnel } from './http.ts';
import { errorsIn, plainLine } from './logs.ts';

test("a host gets its own token from a CLI configuration, never another host's or a commented one", () => {
  const token = fc.stringMatching(/^[\w./#+-]{1,40}$/);
  fc.assert(
    fc.property(token, token, (own, other) => {
      const block = (host, value) => `credentials "${host}" {\n  token = "${value}" # note\n}\n`;
      const hcl = `${block('a.test', own)}${block('b.test', other)}/* ${block('a.test', 'old')} */`;
      const json = JSON.stringify({ credentials: { 'a.test': { token: own }, 'b.test': { token: other } } });
      for (const text of [hcl, json]) {
        expect(['a.test', 'b.test', 'c.test'].map((host) => tokenIn(text, host))).toEqual([own, other, undefined]);
      }
    }),
  );
  expect(tokenFor('my-tfe.test', { TF_TOKEN_my_tfe_test: 'wrong', TF_TOKEN_my__tfe_test: 'right' })).toBe('right');
});

test("a remote log's errors are read from coloured text and from events", () => {
  const summary = 'Provider produced inconsistent result after apply';
  const detail = 'When applying changes to a_b.c, Root object was present, but now absent.';
  const red = (text) => `\u001b[31m│\u001b[0m ${text}`;
  const text = ['╷', red(`Error: ${summary}`), red(''), red(detail.slice(0, 31)), red(detail.slice(32)), '╵', '\u0003'];
  const events = ['\u0002Terraform', JSON.stringify({ diagnostic: { severity: 'error', summary, detail } })];
  for (const log of [text, events]) expect(errorsIn(log.map(plainLine))).toMatchObject([{ summary, detail }]);
});

test('the service is reached through the proxy that the engine would use', async () => {
  const env = { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY: '.inside.test' };
  const proxied = ['tfe.test', 'tfe.inside.test', 'tfe.notinside.test'].map((host) =>
    proxyFor(new URL(`https://${host}`), env),
  );
  expect(proxied.map((url) => url?.host)).toEqual(['proxy.test:3128', undefined, 'proxy.test:3128']);

  const tls = certificate();
  const port = await listen(createHttpsServer(tls, (_, response) => response.writeHead(204).end()));
  const asked = [];
  const proxy = createServer().on('connect', ({ url, headers }, socket) => {
    asked.push([url, headers['proxy-authorization']]);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  const url = new URL(`https://127.0.0.1:${port}`);
  const route = await tunnel(new URL(`http://me:p%40ss@127.0.0.1:${await listen(proxy)}`), url, [String(tls.cert)]);
  const [response] = await once(request(url, route).end(), 'response');
  expect([response.statusCode, asked]).toEqual([204, [[url.host, `Basic ${btoa('me:p@ss')}`]]]);
});
