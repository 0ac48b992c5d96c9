// The committed files that are made from the source.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { editorSchema } from '../../src/cli/commands/tools/schema.ts';
import { yamlDocument } from '../../src/cli/output/yaml.ts';
import { crds } from '../../src/kubernetes/install/crds.ts';
import { openApiDocument } from '../../src/server/api/openapi.ts';
import { reference, type Schema } from './reference.ts';

export const inRepository = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** JSON as the formatter wants it, so that the files pass `npm run lint`. */
const json = (value: object): string =>
  execFileSync(inRepository('node_modules/.bin/biome'), ['format', '--stdin-file-path=generated.json'], {
    cwd: inRepository('.'),
    input: JSON.stringify(value, null, 2),
    encoding: 'utf8',
  });

/** The schemas come in the order of a module's exports, which differs between Node and a bundler. */
function sortedOpenApi() {
  const { components, ...rest } = openApiDocument();
  const schemas = Object.entries(components.schemas).sort(([a], [b]) => (a < b ? -1 : 1));
  return { ...rest, components: { ...components, schemas: Object.fromEntries(schemas) } };
}

export const specSchema = () => editorSchema().properties?.spec as Schema;

/** What makes each file's content, by its path. */
export const generated: Record<string, () => string> = {
  'charts/nigari/files/crds.yaml': () => crds({ sources: false }).map(yamlDocument).join(''),
  'charts/nigari/files/source-crds.yaml': () => crds({ sources: true }).map(yamlDocument).join(''),
  'docs/reference.md': () => reference(specSchema()),
  'schemas/openapi.json': () => json(sortedOpenApi()),
  'schemas/terraform.schema.json': () => json(editorSchema()),
};
