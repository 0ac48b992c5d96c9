import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Deferred } from '../../model/inputs/planned.ts';
import { loadParser } from '../syntax/parser.ts';
import { lastOverride, loadedBy } from './files.ts';
import { detachRemoteStates, remoteStatesIn } from './remote-states.ts';
import { detachVariables } from './variables.ts';

const parser = await loadParser();
const filesOf = (texts: Record<string, string>) => Object.entries(texts).map(([path, text]) => ({ path, text }));
const detach = (texts: Record<string, string>) => detachVariables(parser, filesOf(texts), ['x', 'undeclared']);
const rewritten = (text: string) => detach({ 'a.tf': text, 'b.tf': 'variable "x" {}' }).files[0]?.text;

test('each engine loads its own files, and override files last', () => {
  const names = ['a_override.tf', 'b.tf', 'b.tofu', 'c.tf.json', '.d.tf', 'e.tfvars'];
  expect(loadedBy('tofu', names)).toEqual(['b.tofu', 'c.tf.json', 'a_override.tf']);
  expect(loadedBy('terraform', names)).toEqual(['b.tf', 'c.tf.json', 'a_override.tf']);
  const last = lastOverride(['zzzz_override.tf']);
  expect(loadedBy('tofu', [last, 'zzzz_override.tf']).at(-1)).toBe(last);
});

test('a variable loses its type and validations, and its settings are those after overrides', () => {
  const { files, variables } = detach({
    'a.tf': 'variable x {\n  type = number\n  sensitive = true\n  validation {\n    condition = var.x > 1\n  }\n}\n',
    'override.tf': 'variable "x" { type = list(string) }',
  });
  expect(files.map(({ text }) => text)).toEqual([
    'variable x {\n  \n  sensitive = true\n  \n\n\n}\n',
    'variable "x" {  }',
  ]);
  expect(variables).toEqual([{ name: 'x', settings: { type: 'list(string)', sensitive: 'true' }, isRead: false }]);
});

/** `@` is a reference that has to be rewritten. Each `var.x` has to stay. */
const expressions = [
  '@',
  '@.id',
  '@[0].a',
  '@[*].id',
  '-@.n + 1 * @',
  '@ ? @ : var.xy',
  '"é😀 var.x ${@} $${var.x}"',
  '"%{ for var in @ }${var.x}%{ endfor }${@}"',
  '[for var in @ : var.x if var.x]',
  '{ for k, v in @ : k => @ }',
  '{ (@) = local.var.x, b = var.x-y }',
  'f(/* var.x */ @, var.undeclared)',
  '(<<-E\n  var.x ${@}\n  E\n)',
];

test('only references are rewritten, whatever is around them', () => {
  const expression = fc.constantFrom(...expressions);
  const nested = fc.tuple(expression, expression).map(([a, b]) => `[${a}, ${b}]`);
  const spelling = fc.constantFrom('var.x', 'var . x', 'var/* . */.x');
  const lists = fc.array(fc.oneof(expression, nested), { maxLength: 5 });
  fc.assert(
    fc.property(
      lists,
      spelling,
      fc.constantFrom('\n', '\r\n'),
      fc.constantFrom('', '\uFEFF'),
      (list, ref, end, mark) => {
        const body = list.map((each, index) => `  a${index} = ${each} # var.x\n`).join('');
        const text = `${mark}locals {\n${body}}\n`.replaceAll('\n', end);
        expect(rewritten(text.replaceAll('@', ref))).toBe(text.replaceAll('@', 'local.nigari_var_x'));
      },
    ),
  );
});

test.each([
  'resource "a" "b" { depends_on = [var.x] }',
  'resource "a" "b" {\n dynamic "var" {\n for_each = @\n content { c = var.x }\n }\n}',
  'resource "a" "b" {\n dynamic "var" {\n iterator = it\n content { c = @ }\n }\n}',
  'variable "y" {\n validation { condition = var.y != @ }\n}',
])('blocks: %s', (text) => {
  expect(rewritten(text.replaceAll('@', 'var.x'))).toBe(text.replaceAll('@', 'local.nigari_var_x'));
});

test.each<Record<string, string>>([
  { 'a.tf': 'variable "x" {' },
  { 'a.tf': 'variable "x" { const = true }' },
  { 'a.tf': 'variable "x" {}\nlocals { a = [for local in [] : var.x] }' },
  { 'a.tf.json': '{ "variable": { "x": {} } }' },
  { 'a.tf': 'variable "x" {}', 'b.tf.json': '{ "locals": { "a": "${var.x}" } }' },
])('code that cannot be rewritten is deferred: %j', (texts) => {
  expect(() => detach(texts)).toThrow(Deferred);
});

test('files that do not use the variable may be anything', () => {
  const texts = { 'a.tf': 'variable "x" {}', 'b.tf.json': '{ "locals": { "a": "${var.xy}" } }', 'c.tf': '{{' };
  expect(detach(texts).files).toEqual(filesOf(texts));
});

test('remote states are found with their arguments and the outputs that are read', () => {
  const files = filesOf({
    'a.tf': `data "terraform_remote_state" "a" { backend = "s3" }
data "terraform_remote_state" "b" {}
locals {
  a = [data.terraform_remote_state.a.outputs.id, data.terraform_remote_state.a[each.key].outputs["arn"]]
  b = data.terraform_remote_state.b.outputs
}`,
    'c.tf.json': '{ "data": { "terraform_remote_state": { "c": {} } } }',
    'override.tf': 'data "terraform_remote_state" "a" { backend = var.b }',
  });
  expect(remoteStatesIn(parser, files)).toEqual([
    { name: 'a', settings: { backend: 'var.b' }, reads: ['id', 'arn'] },
    { name: 'b', settings: {} },
    { name: 'c', reads: [] },
  ]);
  const [{ text = '' } = {}] = detachRemoteStates(parser, files, ['a']);
  expect(text).toContain('[local.nigari_state_a.outputs.id, local.nigari_state_a[each.key].outputs["arn"]]');
  expect(text).toContain('b = data.terraform_remote_state.b.outputs');
});
