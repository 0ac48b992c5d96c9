import { expect, test } from 'vitest';
import { viewOf } from '../../source/tree.ts';
import { replacedFiles } from './placed-names.ts';

const mapped = (location, ...paths) => ({ files: paths.map((path) => ({ location, path, content: '' })) });

function warningsFor(inputs, paths = []) {
  const view = viewOf(new Map(paths.map((path) => [path, { kind: 'file', hash: '' }])), () => Buffer.alloc(0));
  return replacedFiles(view, { dir: 'app', backend: { kind: 'local' }, env: {}, ...inputs }, true);
}

test.each([
  [mapped('workspace', 'a', 'a'), [], 'has a in workspace twice'],
  [mapped('workspace', 'backend_override.tf'), [], 'backend_override.tf is replaced'],
  [{}, ['app/backend_override.tf'], 'backend_override.tf is replaced'],
  [{}, ['app/generated.auto.tfvars.json'], 'in the source is replaced'],
  [mapped('workspace', 'generated.auto.tfvars.json'), [], "replaces the object's variables"],
  [{ ...mapped('workspace', 'main.tf'), mainTf: '' }, [], 'replaces what main.tf.tpl gives'],
  [{ ...mapped('home', '.terraformrc'), cliConfig: '' }, [], '.terraformrc is not read'],
])('a file that does not arrive is named (%#)', (inputs, paths, said) => {
  expect(warningsFor(inputs, paths)).toEqual([expect.stringContaining(said)]);
});

test("nothing is said of files that arrive, such as an override beside the module's own backend", () => {
  const inputs = { ...mapped('workspace', 'main.tf', 'backend_override.tf'), backend: { kind: 'module' } };
  expect(warningsFor(inputs, ['other/generated.auto.tfvars.json'])).toEqual([]);
});
