import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tokenFor, tokenIn } from './config.ts';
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
