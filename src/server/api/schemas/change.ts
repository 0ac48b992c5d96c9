// What changes in one resource of a plan.
import * as z from 'zod';
import { attributeNotes } from '../../../model/changes.ts';
import { action } from './parts.ts';

const value = z.union([
  z.object({
    text: z.string().describe('JSON text. If it is cut, it ends in `…`.'),
    omitted: z.int().optional().describe('How many characters are cut off.'),
  }),
  z.object({ hidden: z.enum(['sensitive', 'unknown']) }),
]);

const changed = z.boolean().optional();
const linePart = z.union([
  z.object({ text: z.string(), changed }),
  z.object({ omitted: z.int().describe('How many characters are left out here.'), changed }),
]);

const kind = z.enum(['same', 'removed', 'added']);
const diffLine = z.union([
  z.object({
    kind,
    parts: z.array(linePart),
    line: z.int().optional().describe('In text: its number in the new value, or in the old one if it is removed.'),
    at: z.string().optional().describe('In JSON, on the first line of each change: its path.'),
  }),
  z.object({ kind, omitted: z.int().describe('How many lines of this kind are left out here.') }),
]);

const attribute = z.object({
  path: z.string(),
  before: value.optional(),
  after: value.optional(),
  forces: z.boolean().optional(),
  element: z
    .enum(['added', 'removed'])
    .optional()
    .describe('A whole element of a list or a set. A removed one has its old index in the path.'),
  diff: z.array(diffLine).optional().describe('For a string that is long, has several lines or holds JSON.'),
  notes: z.array(z.enum(attributeNotes)).optional(),
});

export const change = z.object({
  address: z.string(),
  action,
  deposed: z.string().optional().describe('The key of a deposed object. The live object is not meant.'),
  replacement: z
    .enum(['destroy-then-create', 'create-then-destroy', 'forget-then-create', 'create-then-forget'])
    .optional(),
  imported: z.boolean().optional().describe('It is imported, whatever else happens to it.'),
  importId: value.optional(),
  importIdentity: value.optional(),
  movedFrom: z.string().optional(),
  reason: z.string().optional(),
  warning: z.string().optional(),
  attributes: z.array(attribute),
  omitted: z.int().optional().describe('How many more attributes change.'),
});
