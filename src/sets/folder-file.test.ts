import fc from 'fast-check';
import { expect, test } from 'vitest';
import { terraformSpec } from '../model/schema/terraform.ts';
import { UserError } from '../support/errors.ts';
import { parseFolderFile } from './folder-file.ts';

const parse = (text) => parseFolderFile('app/.nigari.yaml', Buffer.from(text));
const plain = 'vars:\n  size: 2\ndependsOn:\n  - ../net\n  - { name: dns }\n';

test.each([
  ['plain', plain],
  ['with a BOM and CRLF', `\uFEFF${plain.replaceAll('\n', '\r\n')}`],
  ['with comments and empty documents', `# Settings\n---\n---\n${plain}---\n`],
  ['in the long form', 'vars: [{name: size, value: 2}]\ndependsOn: [{path: ../net}, {name: dns}]'],
])('a file %s', (_, text) =>
  expect(parse(text)).toEqual({ vars: [{ name: 'size', value: 2 }], dependsOn: [{ path: '../net' }, { name: 'dns' }] }),
);

test.each(['', '# Nothing yet\n', 'vars:\ndependsOn:\n'])('%j sets nothing', (text) =>
  expect(parse(text)).toEqual({ vars: [], dependsOn: [] }),
);

test.each([
  ['vars: [{name: a, valueFrom: {secretKeyRef: {name: s, key: k}}}]', /yaml:1: vars\[0\].*valueFrom/],
  ['dependsOn: [{name: a, namespace: other}]', /dependsOn\[0\].*namespace/],
  ['\ndependsOn: [{name: a, path: b}]', /yaml:2: .*either a name or a path/],
  ['vars: {}\n---\nvars: {}', /must hold one map/],
  ['vars: [', /app\/\.nigari\.yaml:\d/],
  [`#${'x'.repeat(2 ** 18)}`, /larger than 256 KiB/],
])('bad file %#', (text, message) => expect(() => parse(text)).toThrow(message));

test('no other field of the spec can be set', () => {
  for (const field of Object.keys(terraformSpec.shape).filter((name) => !['vars', 'dependsOn'].includes(name)))
    expect(() => parse(`vars: {}\n${field}: x`)).toThrow(`:2: ${field}: a folder may set only vars and dependsOn`);
});

test('any document is read or refused with its file name', () => {
  const document = fc.dictionary(fc.constantFrom('vars', 'dependsOn', 'hooks'), fc.jsonValue({ maxDepth: 3 }));
  fc.assert(
    fc.property(fc.oneof(document.map(JSON.stringify), fc.string()), (text) => {
      try {
        expect(Object.keys(parse(text))).toEqual(['vars', 'dependsOn']);
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
        expect(error.message).toMatch(/^app\/\.nigari\.yaml/);
      }
    }),
  );
});
