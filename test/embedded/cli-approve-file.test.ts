import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { approveInFile } from '../../src/cli/commands/plans/approve-file.ts';
import { tempDir } from '../support/files.ts';

const head = (metadata = 'name: app') =>
  `apiVersion: infra.contrib.fluxcd.io/v1alpha2\nkind: Terraform\nmetadata: {${metadata}}\n`;

function approve(text) {
  const file = join(tempDir(), 'app.yaml');
  writeFileSync(file, text);
  try {
    approveInFile(file, { namespace: 'infra', name: 'app' }, 'plan-1');
  } catch (error) {
    expect(readFileSync(file)).toEqual(Buffer.from(text));
    throw error;
  }
  return readFileSync(file, 'utf8');
}

test.each([
  ['spec:\n  approvePlan:   old   # why\n  path: a\n', 'spec:\n  approvePlan:   plan-1   # why\n  path: a\n'],
  ['spec:\n  approvePlan: ""\n', 'spec:\n  approvePlan: "plan-1"\n'],
  ["spec:\n  approvePlan: 'old'", "spec:\n  approvePlan: 'plan-1'"],
  ['spec:\n  approvePlan:\n  path: a\n', 'spec:\n  approvePlan: plan-1\n  path: a\n'],
  ['spec:\n  approvePlan: # later\n  path: a\n', 'spec:\n  approvePlan: plan-1 # later\n  path: a\n'],
  ['spec:\n  approvePlan: >-\n    old\n  path: a\n', 'spec:\n  approvePlan: plan-1\n  path: a\n'],
  ['spec: # é\n\n    # where\n    path: a\n', 'spec: # é\n    approvePlan: plan-1\n\n    # where\n    path: a\n'],
  ['spec: {path: a}\n', 'spec: {"approvePlan": "plan-1", path: a}\n'],
  ['spec: {}\n', 'spec: {"approvePlan": "plan-1"}\n'],
])('only approvePlan changes in %j', (before, after) => {
  expect(approve(head() + before)).toBe(head() + after);
  const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  expect(approve(windows(head() + before))).toBe(windows(head() + after));
});

test("the object's own document is chosen among others", () => {
  const spec = 'spec:\n  path:  a\n';
  const others = `# top\n---\n${head()}${spec}---\n${head('name: app, namespace: other')}${spec}---\n---\n- a list\n---\n`;
  const own = head('name: app, namespace: infra');
  expect(approve(`${others}${own}${spec}...\n`)).toBe(`${others}${own}spec:\n  approvePlan: plan-1\n  path:  a\n...\n`);
});

test.each([
  [`${head('name: app, namespace: other')}spec: {}\n`, 'does not define'],
  [`${head()}spec: {}\n---\n${head()}spec: {}\n`, 'more than once'],
  [`${head()}spec:\n  approvePlan: &id old\n  path: *id\n`, 'by hand'],
  [`${head()}spec: {\n`, 'invalid YAML'],
  [Buffer.from(`# é\n${head()}spec: {}\n`, 'latin1'), 'not UTF-8'],
])('a file that cannot be edited safely is left alone (%#)', (text, message) => {
  expect(() => approve(text)).toThrow(message);
});
