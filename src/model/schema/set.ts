import * as z from 'zod';
import { manifestFields, namespaceName, stringMap } from './common.ts';
import type { FieldIssue, FieldPath } from './issues.ts';
import { terraformIssues } from './support.ts';
import { terraformSpec } from './terraform.ts';

const { sourceRef, path, ...memberFields } = terraformSpec.shape;
const memberSpec = z.strictObject(memberFields);

const glob = z.string().min(1).max(500);
const globs = (description: string) => z.array(glob).max(200).describe(description).optional();

export const setSpec = z.strictObject({
  sourceRef,
  include: globs("Patterns for the folders to take, such as `live/**`. Default: all. They start at the source's root."),
  exclude: globs('Patterns for folders to leave out, with all that is below them.'),
  template: z
    .strictObject({
      metadata: z
        .strictObject({
          labels: stringMap('Labels of each object.'),
          annotations: stringMap('Annotations of each object.'),
        })
        .describe('Metadata of each object.')
        .optional(),
      spec: memberSpec.describe('The spec of each object, without `sourceRef` and `path`.').optional(),
    })
    .describe('What all objects have in common.')
    .optional(),
  overrides: z
    .array(
      z.strictObject({
        match: glob.describe('A pattern for folders.'),
        spec: memberSpec.describe('Merged over the template.'),
      }),
    )
    .max(200)
    .describe('Settings for some folders. Later ones win.')
    .optional(),
  variants: z
    .array(
      z.strictObject({
        name: namespaceName.describe("Ends the names of this variant's objects."),
        match: glob.describe('A pattern for the folders that have this variant. Default: all.').optional(),
        spec: memberSpec.describe('Merged over the template, and under the overrides.').optional(),
      }),
    )
    .max(50)
    .describe('Environments. A folder gets one object for each.')
    .optional(),
});

export const setManifest = z.strictObject({ ...manifestFields, spec: setSpec });

export type SetSpec = z.infer<typeof setSpec>;
export type MemberSpec = z.infer<typeof memberSpec>;

export function setIssues({ template, overrides = [], variants = [] }: SetSpec): FieldIssue[] {
  const within = (at: FieldPath, spec: MemberSpec = {}) =>
    terraformIssues(spec).map((issue) => ({ ...issue, path: ['spec', ...at, ...issue.path] }));
  return [
    ...within(['template'], template?.spec),
    ...overrides.flatMap(({ spec }, index) => within(['overrides', index], spec)),
    ...variants.flatMap(({ spec }, index) => within(['variants', index], spec)),
  ];
}
