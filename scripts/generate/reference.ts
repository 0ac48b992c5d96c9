// docs/reference.md, made from the JSON Schema of a spec.

/** The part of JSON Schema that the reference shows. */
export interface Schema {
  type?: string;
  description?: string;
  enum?: unknown[];
  pattern?: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  required?: string[];
}

interface Field {
  path: string;
  field: Schema;
  required?: boolean;
}

function typeOf(schema: Schema): string {
  if (schema.enum) return schema.enum.map((value) => `\`${value}\``).join(', ');
  if (schema.items) return `list of ${typeOf(schema.items)}${schema.items.enum ? '' : 's'}`;
  if (schema.additionalProperties?.type) return `map of ${typeOf(schema.additionalProperties)}s`;
  if (schema.pattern && new RegExp(schema.pattern).test('1h30m') && !new RegExp(schema.pattern).test('a'))
    return 'duration';
  return schema.type ?? 'any';
}

/** Every field under an object or a list of objects, parents first. */
export function fieldsOf(schema: Schema, at = ''): Field[] {
  if (schema.items) return fieldsOf(schema.items, `${at}[]`);
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    const path = at ? `${at}.${name}` : name;
    return [{ path, field, required: schema.required?.includes(name) }, ...fieldsOf(field, path)];
  });
}

const table = (fields: Field[]) => [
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

\`npm run generate\` writes this page and that copy from \`src/model/schema/\`.
`;

export function reference(spec: Schema): string {
  const sections = Object.entries(spec.properties ?? {})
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
