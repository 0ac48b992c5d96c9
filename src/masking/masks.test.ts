import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { runs } from '../../test/support/vitest/runs.ts';
import { mask, masksFor, redactAddress, redactor } from './masks.ts';
import { replacedSecrets } from './old-values.ts';

const starred = (text: string) => text.replaceAll(mask, '*');
const hex = (char: string, digits: number) => (char.codePointAt(0) ?? 0).toString(16).padStart(digits, '0');
const json = (text: string) => JSON.stringify(text).slice(1, -1);
const base64 = (text: string) => Buffer.from(text).toString('base64');

const encodings: Record<string, (text: string) => string> = {
  json,
  jsonencode: (text) => json(text).replace(/[<>&\u2028\u2029]/g, (char) => `\\u${hex(char, 4)}`),
  asciiJson: (text) => json(text).replace(/[^ -~]/g, (char) => `\\u${hex(char, 4)}`),
  go: (text) =>
    text.replace(/["\\]|[^ -~]/gu, (char) =>
      /["\\]/.test(char) ? `\\${char}` : char < '\x80' ? `\\x${hex(char, 2)}` : `\\U${hex(char, 8)}`,
    ),
  hcl: (text) => json(text).replace(/([$%])\{/g, '$1$1{'),
  yaml: (text) =>
    stringify(text, { defaultStringType: 'QUOTE_DOUBLE', lineWidth: 0, doubleQuotedMinMultiLineLength: 1e9 }),
  singleQuotes: (text) => `'${text.replaceAll("'", "''")}'`,
  path: encodeURIComponent,
  query: (text) => new URLSearchParams({ q: text }).toString(),
  html: (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&#34;'),
  base64,
  base64url: (text) => Buffer.from(text).toString('base64url'),
  base64Lines: (text) => base64(text).replace(/.{76}/g, '$&\n'),
  base64gzip: (text) => gzipSync(text).toString('base64'),
  heredoc: (text) => text.replaceAll('\n', '\n    '),
};

const tricky = fc.constantFrom(...'"\'\\$%{}&<>+ \n\r\t\x7f\x85\xa0\u2028é😀nux0A', '${', '%41', '\\n');
const anyText = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: tricky }), fc.string());
const layer = fc.record({
  encoding: fc.constantFrom(...Object.keys(encodings)),
  before: fc.stringMatching(/^([a-z]{0,5}[=: ])?$/),
  after: fc.stringMatching(/^([;, ][a-z]{0,5})?$/),
});

test('a secret is found under any nesting of encodings, from its first character to its last', () => {
  fc.assert(
    fc.property(anyText, fc.array(layer, { maxLength: 4 }), (inner, layers) => {
      const encode = (secret: string) =>
        layers.reduce((text, { encoding, before, after }) => encodings[encoding](before + text + after), secret);
      const secret = `QQZZ${inner}ZZQQ`;
      const shown = redactor([secret])(`kept ${encode(secret)} kept`);
      expect(shown).toMatch(/^kept .*\(sensitive value\).* kept$/s);
      // What is left gives neither end of the secret away.
      expect(masksFor(['QQZZ', 'ZZQQ', `QQZZ${inner.slice(0, 2)}`]).find(shown)).toEqual([]);
      expect(shown).not.toMatch(/QQZZ|ZZQQ/);
    }),
    { numRuns: runs(1000) },
  );
});

test('a text without the secret stays as it is, under any nesting of encodings', () => {
  const redact = redactor(['QQZZ no such secret']);
  fc.assert(
    fc.property(anyText, fc.array(layer, { maxLength: 4 }), (inner, layers) => {
      const text = layers.reduce((text, { encoding, before }) => encodings[encoding](before + text), inner);
      expect(redact(text)).toBe(text);
    }),
  );
});

test('a secret that an engine has wrapped at its spaces is found', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', minLength: 3 }), (inner) => {
      const secret = `QQ${inner}ZZ`;
      expect(redactor([secret])(`é ${secret.replaceAll(' ', '\n  ')} é`)).toBe(`é ${mask} é`);
    }),
  );
});

test('many secrets are found as each is alone', () => {
  const word = fc.stringMatching(/^[ab]{5,9}$/);
  fc.assert(
    fc.property(fc.array(word, { minLength: 1 }), fc.stringMatching(/^[ab ]{0,60}$/), (secrets, text) => {
      const covered = (at: number) =>
        secrets.some((secret) => [...secret].some((_, back) => at >= back && text.startsWith(secret, at - back)));
      const spans = masksFor(secrets).find(text);
      for (const at of [...text].keys()) expect(spans.some(([from, to]) => from <= at && at < to)).toBe(covered(at));
    }),
  );
});

test.each([
  [['true', '1', '', '{}'], 'on = true, 1 to add {}', 'on = true, 1 to add {}'],
  [['abc'], 'abc abcd "abc"', '* abcd "*"'],
  [['abcdef', 'defghi'], 'abcdefghi', '*'],
  [['{"user":"admin-one","pin":123456}'], 'user = "admin-one" pin = 123456', 'user = "*" pin = *'],
  [['{"inner":"{\\"key\\":\\"a\\\\u0026b-c\\"}"}'], 'key = "a&b-c"', 'key = "*"'],
  [['p@ss word'], 'p%40ss%20word p%40ss+word cEBzcyB3b3Jk', '* * *'],
  [[base64('decoded by the module')], 'x = "decoded by the module"', 'x = "*"'],
  [['cafe\u0301-noir'], 'caf\u00e9-noir', '*'],
  [['hunter2'], `a-${base64('hunter2')} b`, 'a-* b'],
  [['terraform'], 'terraform_data.a["terraform"]: Creating... terraform', 'terraform_data.a["*"]: Creating... *'],
  [
    ['Creation', 'complete'],
    'a_b.c: Creation complete after 0s [id=complete]',
    'a_b.c: Creation complete after 0s [id=*]',
  ],
  [['local', 'a_b.c'], 'a_b.c (local-exec): local a_b.c', 'a_b.c (local-exec): * *'],
  [['one\u2028two'], 'a: one\u2028  two', 'a: *'],
  [['value'], `${mask} value`, '* *'],
])('with the secrets %j, %j becomes %j', (secrets, text, expected) => {
  expect(starred(redactor(secrets)(text))).toBe(expected);
});

test('in a message, only what the code declares is taken for an address', () => {
  const { text } = masksFor(['terraform', 'main'], (name) => ['terraform_data.main', 'main.tf', 'main'].includes(name));
  expect(
    starred(
      text('main.tf:3: No user terraform (terraform_data.main["main"]) at db_host.main. Run: nigari replan main'),
    ),
  ).toBe('main.tf:3: No user * (terraform_data.main["main"]) at db_host.*. Run: nigari replan main');
  expect(starred(redactAddress('module.main["terraform"].terraform_data.gone', text))).toBe(
    'module.main["*"].terraform_data.gone',
  );
});

test('a text with too many readings is masked, not searched without end', () => {
  const text = `${'\\'.repeat(1024)}n %${'25'.repeat(12)} &${'amp;'.repeat(12)} ${"'".repeat(1024)} ${'$'.repeat(12)}{ `;
  expect(redactor(['no such secret'])(text.repeat(5)).slice(0, 100)).toContain(mask);
});

test('a plan keeps all but the secrets in its values', () => {
  const plan = `OpenTofu will perform the following actions:

  # terraform_data.input["terraform"] will be updated in-place
  # (because key ["«hunter2»"] is not in for_each map)
  # (imported from "«a"quote»")
  ~ resource "terraform_data" "input" {
      ~ input  = {
          + password  = "«terraform»"
          + «hunter2» = «123456»
          + "«hunter2»" = jsonencode({}) # forces replacement
          ~ text      = <<-EOT
              - allow 10.0.0.0/8
              + allow 0.0.0.0/0
                EOT
                # "folded": "«two»
              -   «old words» end"
              +   «new words» end"
                input = «hunter2»
            EOT
        }
      ~ output = "«hunter2»" -> (known after apply)
    }

Plan: 0 to add, 1 to change, 0 to destroy.

Warning: Check block assertion failed

  «input» = «hunter2»
`;
  const secrets = ['terraform', 'input', 'hunter2', 'password', 'following', 'resource', 'known', 'change', '123456'];
  const masks = masksFor([...secrets, 'a"quote', 'two old words', 'two new words'], (name) =>
    /^(password|terraform)$/.test(name),
  );
  const expected = plan.replace('  input = «', '  «input» = «').replace(/«.*?»/g, '*');
  const text = Buffer.from(plan.replace(/[«»]/g, ''));
  for (const size of [1, 7, 50, 200, undefined]) expect(starred([...masks.plan(text, size)].join(''))).toBe(expected);
  expect([...masks.plan(text, 1)].length).toBeGreaterThan(10);
});

describe('what a secret replaces', () => {
  test.each([
    ['same\ndb://u:old-one@host', 'same\ndb://u:NEW-ONE@host', ['old-one']],
    ['old one', 'NEW-ONE', ['old one']],
    ['old terraform one', 'NEW-ONE', ['old terraform one']],
    ['NEW-ONE-longer', 'NEW-ONE', ['NEW-ONE-longer']],
    ['allow 10.0.0.0/8\npassword old one\n', 'allow 0.0.0.0/0\npassword NEW-ONE\n', ['old one']],
    ['cidr=10.0.0.0/8 pw=old port=1', 'cidr=0.0.0.0/0 pw=NEW-ONE port=2', ['old']],
    ['a=x\nkey:\nline1\nline2\nend', 'a=y\nkey:\nNEW-ONE\nend', ['line1\nline2']],
    ['terraform:old@host', 'terraform:NEW-ONE@host', ['old']],
    ['{"cidr":"a","pw":"old\\u0026"}', '{"cidr":"b","pw":"NEW-ONE"}', ['old&']],
    // The words around it have changed too, so where it began is not known.
    ['alpha old', 'beta NEW-ONE', ['alpha old']],
    ['alpha KNOWN-OLD', 'beta NEW-ONE', []],
    ['alpha NEW-ONE', 'beta NEW-ONE', []],
    ['user terraform from here', 'user terraform from there', ['terraform']],
    ['allow a\n', 'allow b\npassword NEW-ONE\n', []],
    [['public'], ['NEW-ONE', 'public'], []],
    [
      [
        { name: 'a', value: 'x' },
        { name: 'b', value: 'old' },
      ],
      [
        { name: 'b', value: 'NEW-ONE' },
        { name: 'a', value: 'y' },
      ],
      ['old'],
    ],
  ])('from %j to %j is taken to be %j', (before, after, expected) => {
    const { find } = masksFor(['NEW-ONE', 'KNOWN-OLD', 'terraform']);
    const fresh = (texts: string[]) => texts.filter((text) => text !== 'terraform');
    expect(
      fresh(replacedSecrets({ list: [before] }, { list: [after] }, find, masksFor(['NEW-ONE', 'terraform']).find)),
    ).toEqual(fresh(expected));
  });

  test('is masked, whatever it was and whatever stands around it', () => {
    fc.assert(
      fc.property(fc.string(), fc.string({ unit: tricky }), fc.string(), (left, inner, right) => {
        const [before, after] = [`QQZZ${inner}ZZQQ`, 'NEW-ONE'].map((secret) => left + secret + right);
        const old = replacedSecrets(before, after, masksFor(['NEW-ONE']).find);
        expect(masksFor(old).value(before ?? '')).not.toMatch(/QQZZ|ZZQQ/);
      }),
      { numRuns: runs(500) },
    );
  });
});

test('a long secret is masked whole, and so is what is encoded right beside it', () => {
  const long = Array.from({ length: 400 }, (_, line) => `line ${line} of a long secret`).join('\n');
  const other = 'another secret';
  const { value } = masksFor([long, other]);
  expect(starred(value(`${base64(other)}\n${long}\n${encodeURIComponent(other)} public`))).toBe('*\n*\n* public');
  expect(starred(value(base64(`${long}\n${base64(other)}`)))).toMatch(/^\*.{0,2}\*?$/);
});
