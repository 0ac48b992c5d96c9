// A module in two versions, whose second plan has one change of each kind that a reader has to tell apart.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { secret, terraform } from '../support/worlds/manifests.ts';

export const name = 'varied';
export const deposedKey = '00c0ffee';
export const tokens = ['first-token-4711', 'second-token-0815'];

export const data = (label, input, rest = '') =>
  `resource "terraform_data" "${label}" {\n  input = ${input}\n  ${rest}\n}\n`;
const integer = (label, max, rest = '') =>
  `resource "random_integer" "${label}" {\n  min = 1\n  max = ${max}\n  ${rest}\n}\n`;
const text = (value) => JSON.stringify(value);
const imports = (to, id) => `import {\n  to = ${to}\n  id = ${id}\n}\n`;
const moves = (from, to) => `moved {\n  from = terraform_data.${from}\n  to = terraform_data.${to}\n}\n`;

function policy(lastEffect) {
  const Statement = Array.from({ length: 60 }, (_, index) => ({
    Sid: `Bucket${index}`,
    Effect: index === 59 ? lastEffect : 'Deny',
    Action: ['s3:GetObject', 's3:PutObject'],
    Resource: `arn:aws:s3:::bucket-${index}/*`,
  }));
  return text(text({ Version: '2012-10-17', Statement }));
}

const script = (line28, end = '\n') =>
  text(Array.from({ length: 40 }, (_, index) => `${index === 27 ? line28 : `echo step ${index + 1}`}${end}`).join(''));

const oneLine = (middle) =>
  text(`${'--allow=10.0.0.1 '.repeat(400)}--mode=${middle} ${'--deny=10.9.9.9 '.repeat(400)}`);

const archive = (files) => `resource "archive_file" "set" {
  type = "zip"
  output_path = "set.zip"
${files.map((file) => `  source {\n    filename = "${file}"\n    content = "of ${file}"\n  }\n`).join('')}}
`;

const action = `action "local_command" "announce" {
  config {
    command   = "echo"
    arguments = ["created", sensitive("said-in-private")]
  }
}
${data('announced', 1, 'lifecycle {\n action_trigger {\n events = [after_create]\n actions = [action.local_command.announce]\n}\n}')}`;

function moduleText(engine, isSecond) {
  const either = (first, second) => (isSecond ? second : first);
  return [
    'variable "token" {}\n',
    data('policy', policy(either('Deny', 'Allow'))),
    data('script', script(either('echo step 28', 'rm -rf /srv/step 28'))),
    data('one_line', oneLine(either('strict', 'open'))),
    data('line_endings', text(either('a\nb\n', 'a\r\nb\r\n'))),
    data('json_layout', text(either('{"a":1,"b":2}', '{ "b": 2, "a": 1 }'))),
    data('big_number', text(`{"account":1234567890123456789${either(0, 1)}}`)),
    data('masked', '"Authorization: Bearer ${var.token}"'),
    data('front', text(either(['a', 'b', 'c'], ['z', 'a', 'b', 'c']))),
    data('middle', text(either([1, 2, 3, 4], [1, 2, 9, 3, 4]))),
    data('shorter', text(either(['a', 'b', 'c'], ['b', 'c']))),
    data('set', `toset(${text(either(['m', 'n'], ['a', 'm', 'n']))})`),
    data(
      'objects',
      either(
        '[{ n = "a", p = 1 }, { n = "b", p = 2 }]',
        '[{ n = "z", p = 0 }, { n = "a", p = 1 }, { n = "b", p = 3 }]',
      ),
    ),
    archive(either(['m.txt', 'n.txt'], ['a.txt', 'm.txt', 'n.txt'])),
    data('turns_sensitive', either('"was-public"', 'sensitive("was-public")')),
    data('turns_public', either('sensitive("was-private")', '"was-private"')),
    integer('destroy_first', either(5, 6)),
    integer('create_first', either(5, 6), 'lifecycle {\n create_before_destroy = true\n}'),
    data('half_replaced', '"live"'),
    either(data('gone', 1), data('fresh', text(`${'A new line of text.\n'.repeat(400)}The last line.`))),
    either(data('old_name', 1), data('new_name', 1) + moves('old_name', 'new_name')),
    either(data('old_edited', 1), data('new_edited', 2) + moves('old_edited', 'new_edited')),
    `output "turns_sensitive" {\n  value = "an-output"\n  sensitive = ${isSecond}\n}\n`,
    `output "turns_public" {\n  value = "another-output"\n  sensitive = ${!isSecond}\n}\n`,
    ...either(
      [],
      [
        data('imported', 'null') + imports('terraform_data.imported', '"plain-id"'),
        data('imported_edited', '"new"') + imports('terraform_data.imported_edited', '"id-${var.token}"'),
        integer('imported', 9) + imports('random_integer.imported', '"3,1,5"'),
        engine === 'terraform' ? action : '',
      ],
    ),
  ].join('');
}

/** Applies the first version, and leaves the plan for the second one waiting. */
export async function planVariedChanges(world) {
  async function run(isSecond) {
    const spec = { approvePlan: isSecond ? '' : 'auto', varsFrom: [{ kind: 'Secret', name }] };
    await world.commit({ [`${name}/main.tf`]: moduleText(world.engine, isSecond) });
    await world.declare(secret(name, { token: tokens[Number(isSecond)] }), terraform(name, spec));
    return world.run();
  }
  const first = await run(false);
  expect(first.code, first.all).toBe(0);

  // What a `create_before_destroy` leaves in state when the old object could not be destroyed.
  const file = join(world.data, 'state', 'default', name, 'terraform.tfstate');
  const state = JSON.parse(readFileSync(file, 'utf8'));
  const { instances } = state.resources.find((resource) => resource.name === 'half_replaced');
  instances.push({
    ...instances[0],
    deposed: deposedKey,
    attributes: { ...instances[0].attributes, id: 'the-old-one' },
  });
  writeFileSync(file, JSON.stringify({ ...state, serial: state.serial + 1 }));
  return run(true);
}
