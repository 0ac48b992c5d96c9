import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../test/support/vitest/runs.ts';
import { UserError } from '../support/errors.ts';
import { parseJson } from '../support/json.ts';
import { functionNames } from './functions/index.ts';
import { renderTemplate } from './render.ts';

const render = (text, data = {}, options = {}) => renderTemplate(text, data, { name: 'main', ...options });

/** The message of the UserError that a template ends in, if it does. Any other error fails the test. */
function faultOf(text, data) {
  try {
    render(text, data);
    return '';
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw new Error(`${text} crashed`, { cause: error });
  }
}

test('other delimiters leave the usual ones alone', () => {
  expect(render('{{ .a }} ${x} ${{- .a }} ${{ `\\n` }}', { a: 1 }, { left: '${{' })).toBe('{{ .a }} ${x}1 \\n');
});

test('numbers keep all their digits', () => {
  const json = '[12345678901234567890123,1000000,0.12345678901234567890123]';
  expect(render('{{ . }} {{ toJson . }} {{ printf "%d" (first .) }}', parseJson(json))).toBe(
    `${json.replaceAll(',', ' ')} ${json} 12345678901234567890123`,
  );
});

test('a missing key has no value, or is an error', () => {
  expect(render('{{ .a }} {{ .a.b }} {{ .null }}', { null: null })).toBe('<no value> <no value> <no value>');
  expect(() => render('\n{{ .a }}', {}, { missingKey: 'error' })).toThrow(
    'Template main, line 2: there is no key "a".',
  );
  expect(render('{{ index . "a" | default 1 }}', {}, { missingKey: 'error' })).toBe('1');
});

test('only own properties are reachable, and the data stays as it is', () => {
  const data = Object.assign(Object.create({ inherited: 1 }), { m: {} });
  const text = '{{ or .inherited .constructor .m.__proto__ (index . "toString") 0 }}{{ set .m "__proto__" 1 }}';
  expect(render(text, data)).toBe('0map[__proto__:1]');
  expect(Object.keys(data.m)).toEqual([]);
});

test.each([
  ['{{ if false }}\n{{ now }}{{ end }}', /line 2: the function "now" is not supported, because/],
  ['{{ 1 | toYaml }}', /"toYaml" is not supported\./],
  ['{{ constructor }}', /"constructor" is not supported/],
  ['a\n\n{{ .a ', /line 3: an action is not closed/],
  ['{{ if 1 }}', /end.. is missing/],
  ['{{ end }}', /unexpected end/],
  ['{{ if 1 }}{{ $x := 1 }}{{ end }}{{ $x }}', /\$x is not defined/],
  ['{{ break }}', /outside a range/],
  ['{{ upper 1 }}', /upper: expected a string, got int/],
  ['{{ required "a is needed" .a }}', /required: a is needed\./],
  ['{{ range 1000000000000 }}{{ end }}', /steps/],
  ['{{ until 1000000000 }}', /steps/],
  ['{{ repeat 1000000000 "a" }}', /longer than/],
  ['{{ printf "%999999999d" 1 }}', /longer than/],
  ['{{ $a := repeat 1000000 "a" }}{{ range 9 }}{{ $a }}{{ end }}', /output is longer/],
  ['{{ $a := 1 }}{{ range 60 }}{{ $a = list $a $a }}{{ end }}{{ $a }}', /steps/],
  ['{{ $d := dict }}{{ set $d "d" $d | toJson }}', /nesting/],
  ['{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}', /nesting/],
  [`{{ ${'('.repeat(101)} }}`, /nesting/],
])('%s is refused', (text, message) => {
  expect(faultOf(text)).toMatch(message);
});

test('a regular expression cannot backtrack without end', () => {
  expect(render('{{ regexMatch "^(a+)+$" . }}', `${'a'.repeat(5000)}b`)).toBe('false');
});

test('no function crashes on any arguments, or quotes one in its error', () => {
  const data = { s: 'SECRET(%d', n: 4321, f: 0.4321, l: ['SECRET'], m: { SECRET: 1 }, z: null };
  const operands = fc.array(fc.constantFrom('.s', '.s', '.n', '.f', '.l', '.m', '.z', '-1', '0', '""'), {
    maxLength: 3,
  });
  const calls = fc.property(fc.constantFrom(...functionNames), operands, (name, args) => {
    expect(faultOf(`{{ ${name} ${args.join(' ')} }}`, data)).not.toMatch(/SECRET|4321/);
  });
  fc.assert(calls, { numRuns: runs(4000) });
});

test('any text renders, or is refused with a line', () => {
  const pieces = fc.constantFrom(
    ...'{{ {{ }} }} - /* */ " ` ( ) | . .a $ := , 1 if else end range len \n'.split(' '),
    ' ',
  );
  const texts = fc.property(fc.array(pieces), (parts) => {
    expect(faultOf(`{{${parts.join('')}}}`, { a: [1] })).toMatch(/^$|^Template main, line \d+: /);
  });
  fc.assert(texts, { numRuns: runs(2000) });
});

test('any string survives as a literal, in JSON and in base64', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => {
      expect(render(`{{ ${render('{{ quote . }}', text)} | toJson | fromJson | b64enc | b64dec }}`)).toBe(text);
    }),
  );
});

test('the docs list every function', () => {
  const docs = readFileSync(new URL('../../docs/templates.md', import.meta.url), 'utf8');
  expect(functionNames.filter((name) => !docs.includes(`\`${name}\``))).toEqual([]);
});
