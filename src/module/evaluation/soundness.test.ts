import { posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sourceOf } from '../../../test/support/source-view.ts';
import { isInFootprint } from '../../source/tree.ts';
import { inspectModule } from '../inspect.ts';
import { nothingGiven } from './given.ts';

/** An expression, with the value that the engine gives it. */
const known = (code: string, value: string) => ({ code, value });

const words = fc.constantFrom('a', 'b', 'c', '..', '../b', '../../c', 'a/b', '.');

const leaves = fc.oneof(
  words.map((word) => known(`"${word}"`, word)),
  fc.constantFrom(
    known('var.given', '../c'),
    known('var.typed.name', 'b'),
    known('local.word', 'c/a'),
    known('path.module', '.'),
    known('terraform.workspace', 'default'),
    known('basename(path.cwd)', 'a'),
    known('[for i, v in ["x", "y"] : "n${i}"][1]', 'n1'),
    known('one(fileset("www", "**"))', 'c/b'),
    known('basename(terraform_data.secret.input)', '..'),
  ),
);

const steps = fc.constantFrom(
  (x, y) => known(`"\${${x.code}}/\${${y.code}}"`, `${x.value}/${y.value}`),
  (x, y) => known(`format("%s/%s", ${x.code}, ${y.code})`, `${x.value}/${y.value}`),
  (x, y) => known(`join("/", [${x.code}, ${y.code}])`, `${x.value}/${y.value}`),
  (x, y) => known(`(1 + 1 == 2 ? ${x.code} : ${y.code})`, x.value),
  (x, y) => known(`(!true ? "z" : var.typed["name"] != "" ? ${y.code} : ${x.code})`, y.value),
  (x, y) => known(`(true ? ${x.code} : false ? "z" : ${y.code})`, x.value),
  (x, y) => known(`[${x.code}, ${y.code}][2 - 1]`, y.value),
  (x, y) => known(`{ k = ${x.code}, l = ${y.code} }.k`, x.value),
  (x, y) => known(`lookup({ k = ${x.code} }, "l", ${y.code})`, y.value),
  (x, y) => known(`merge({ k = ${x.code} }, { k = ${y.code} })["k"]`, y.value),
  (x, y) => known(`try({ k = ${x.code} }.l, ${y.code})`, y.value),
  (x, y) => known(`flatten([[${x.code}], [[${y.code}]]])[1]`, y.value),
  (x, y) => known(`[for k, v in { (${x.code}) = ${y.code} } : "\${k}/\${v}"][0]`, `${x.value}/${y.value}`),
  (x) => known(`[for k, v in toset([${x.code}]) : k][0]`, x.value),
  (x) => known(`[for k, v in (true ? [${x.code}] : toset(["z"])) : v].0`, x.value),
  (x) => known(`coalesce("", ${x.code})`, x.value),
  (x) => known(`basename(${x.code})`, posix.basename(x.value)),
  (x) => known(`dirname("\${${x.code}}/z")`, posix.normalize(x.value)),
  (x) => known(`replace(${x.code}, "a", "..")`, x.value.replaceAll('a', '..')),
  (x) => known(`split("/", ${x.code})[0]`, x.value.split('/')[0]),
);

const paths = fc
  .tuple(leaves, fc.array(fc.tuple(steps, leaves, fc.boolean()), { maxLength: 4 }))
  .map(([first, rest]) => rest.reduce((x, [step, y, swap]) => (swap ? step(y, x) : step(x, y)), first));

const declarations = `
variable "given" { default = "a" }
variable "typed" {
  type    = object({ name = optional(string, "b") })
  default = {}
}
locals { word = "c/a" }
resource "terraform_data" "secret" { input = replace("x/--", "-", ".") }
`;

test('a file that a module reads is in its footprint, unless the whole source counts', async () => {
  const root = 'x/y/env/a';
  let [all, proved] = [0, 0];
  await fc.assert(
    fc.asyncProperty(paths, fc.boolean(), async ({ code, value }, packs) => {
      const file = posix.join(root, value, 'read.txt');
      const use = packs
        ? `data "archive_file" "z" {\n source_dir = "\${local.up}/\${${code}}"\n}`
        : `output "o" {\n value = file("\${local.up}/\${${code}}/read.txt")\n}`;
      const main = `${declarations}locals { up = "../a" }\n${use}`;
      const leavesSource = file.startsWith('../');
      const view = sourceOf({
        [`${root}/main.tf`]: main,
        [`${root}/www/c/b`]: '',
        ...(!leavesSource && { [file]: '' }),
      });
      const { footprint } = await inspectModule(view, root, [], { ...nothingGiven, variables: { given: '../c' } });
      all += 1;
      if (footprint.unproved) return;
      proved += 1;
      expect(!leavesSource && isInFootprint(file, footprint)).toBe(true);
    }),
  );
  expect(proved).toBeGreaterThan(all / 4);
});
