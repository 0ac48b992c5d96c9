// docs/reference.md and the editors' schema are made from the model. `vitest run -u` on this file writes them again.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { editorSchema } from '../../src/cli/commands/tools/schema.ts';
import { startNigari } from '../support/cli.ts';
import { repoRoot } from '../support/tools.ts';

function typeOf(schema) {
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(', ');
  if (schema.type === 'array') return `list of ${typeOf(schema.items)}s`;
  if (schema.additionalProperties?.type) return `map of ${typeOf(schema.additionalProperties)}s`;
  if (schema.pattern && new RegExp(schema.pattern).test('1h30m') && !new RegExp(schema.pattern).test('a'))
    return 'duration';
  return schema.type ?? 'any';
}

/** Every field under an object or a list of objects, parents first. */
function fieldsOf(schema, at = '') {
  if (schema.items) return fieldsOf(schema.items, `${at}[]`);
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    const path = at ? `${at}.${name}` : name;
    return [{ path, field, required: schema.required?.includes(name) }, ...fieldsOf(field, path)];
  });
}

const table = (fields) => [
  '| Field | Type | Description |',
  '| --- | --- | --- |',
  ...fields.map(
    ({ path, field, required }) =>
      `| \`${path}\` | ${typeOf(field)}${required ? ' (required)' : ''} | ${field.description} |`,
  ),
];

const introduction = `# Field reference

The \`spec\` of a \`Terraform\` object, \`infra.contrib.fluxcd.io/v1alpha2\`. A duration reads \`30s\`, \`10m\` or \`1h30m\`. A boolean
is false unless its description gives another default. A required field is needed only where its parent is given. On a
cluster, \`sourceRef\` is required too.

For completion and checks in an editor, save the JSON Schema with \`nigari schema > terraform.schema.json\`, or use
[the copy in the repository](../schemas/terraform.schema.json), and start a manifest with:

\`\`\`yaml
# yaml-language-server: $schema=terraform.schema.json
\`\`\`

Both are generated from \`src/model/schema/\` by \`npx vitest run test/embedded/reference.test.ts -u\`.
`;

function reference(spec) {
  const sections = Object.entries(spec.properties)
    .map(([name, field]) => ({ name, field, inner: fieldsOf(field, name) }))
    .filter(({ inner }) => inner.length);
  return [
    introduction,
    '## spec\n',
    ...table(fieldsOf(spec).filter(({ path }) => !path.includes('.'))),
    ...sections.flatMap(({ name, field, inner }) => [`\n## ${name}\n`, `${field.description}\n`, ...table(inner)]),
    '',
  ].join('\n');
}

test('the reference describes every field, and is current', async () => {
  const { spec } = editorSchema().properties;
  expect(fieldsOf(spec).flatMap(({ path, field }) => (field.description ? [] : path))).toEqual([]);
  await expect(reference(spec)).toMatchFileSnapshot('../../docs/reference.md');
});

test('the schema file is what `nigari schema` prints', async () => {
  const printed = await startNigari(['schema'], { env: { KUBECONFIG: '/dev/null' } }).exited;
  expect(printed.json()).toEqual(editorSchema());
  // The file must also pass the formatter's check.
  const biome = join(repoRoot, 'node_modules/.bin/biome');
  const formatted = execFileSync(biome, ['format', '--stdin-file-path=schema.json'], { input: printed.stdout });
  await expect(formatted.toString()).toMatchFileSnapshot('../../schemas/terraform.schema.json');
});
