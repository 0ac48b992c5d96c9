import { closest } from 'fastest-levenshtein';
import * as z from 'zod';

export type FieldPath = readonly PropertyKey[];

/** Something wrong with one field. The message never quotes the field's value, which may be secret. */
export interface FieldIssue {
  path: FieldPath;
  message: string;
  /** It is no issue if the manifest goes to a cluster. */
  clusterOnly?: boolean;
}

/** `path` starts below `spec`. */
export const issueIf = (wrong: unknown, path: FieldPath, message: string): FieldIssue[] =>
  wrong ? [{ path: ['spec', ...path], message }] : [];

const formatPath = (path: FieldPath): string =>
  path.map((step, at) => (typeof step === 'number' ? `[${step}]` : `${at ? '.' : ''}${String(step)}`)).join('');

export const formatIssue = ({ path, message }: FieldIssue): string => `${formatPath(path)}: ${message}`;

export function check<T>(schema: z.ZodType<T>, value: unknown): { value: T } | { issues: FieldIssue[] } {
  const result = schema.safeParse(value, {
    // Compiling a schema takes longer than checking the few objects of a usual command.
    jitless: true,
    error: (issue) => (issue.input === undefined ? 'is required' : undefined),
  });
  if (result.success) return { value: result.data };
  const issues = result.error.issues.flatMap((issue): FieldIssue[] => {
    if (issue.code !== 'unrecognized_keys') return [{ path: issue.path, message: issue.message }];
    const known = fieldsAt(schema, issue.path);
    return issue.keys.map((key) => ({
      path: [...issue.path, key],
      message: `unknown field; did you mean "${nearest(key, known)}"?`,
    }));
  });
  return { issues };
}

function nearest(key: string, known: string[]): string | undefined {
  const lower = known.map((name) => name.toLowerCase());
  return known[lower.indexOf(closest(key.toLowerCase(), lower))];
}

function fieldsAt(schema: z.core.$ZodType, path: FieldPath): string[] {
  if (schema instanceof z.ZodOptional) return fieldsAt(schema.unwrap(), path);
  if (schema instanceof z.ZodArray) return fieldsAt(schema.element, path.slice(1));
  if (!(schema instanceof z.ZodObject)) return [];
  return path.length ? fieldsAt(schema.shape[String(path[0])], path.slice(1)) : Object.keys(schema.shape);
}
