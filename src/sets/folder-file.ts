// `.nigari.yaml`, in which a folder gives its own variables and dependencies. Whoever can edit the folder writes it, so it
// can set nothing else.

import { posix } from 'node:path';
import * as z from 'zod';
import { readDocuments } from '../manifest/yaml.ts';
import { objectName } from '../model/schema/common.ts';
import type { FieldIssue } from '../model/schema/issues.ts';
import { check, formatIssue } from '../model/schema/issues.ts';
import { folderFiles } from '../model/sets.ts';
import { readFile } from '../module/folder.ts';
import type { SourceView } from '../source/tree.ts';
import { UserError } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import { isRecord } from '../support/json.ts';

const variable = z.strictObject({ name: z.string().min(1), value: z.unknown().optional() });
const dependency = z.strictObject({ name: objectName.optional(), path: z.string().min(1).optional() });

const schema = z.strictObject({
  vars: z.array(variable).max(1000).optional(),
  dependsOn: z.array(dependency).max(200).optional(),
});

export type FolderSettings = Required<z.infer<typeof schema>>;

const largestBytes = 2 ** 18;

/** Stands for the hash of a file that cannot be used. */
export const faultyFolderFile = 'faulty';

const filesIn = (view: SourceView, dir: string) => folderFiles.flatMap((name) => readFile(view, posix.join(dir, name)));

/** Empty, if the folder has no such file. */
export function folderFileHash(view: SourceView, dir: string): string {
  return filesIn(view, dir)
    .map(({ content }) => sha256(content).slice(0, 16))
    .join();
}

/** Variables may be written as a map, and a dependency as its path alone. */
function inLongForm({ vars, dependsOn, ...rest }: Record<string, unknown>) {
  return {
    ...rest,
    vars: isRecord(vars) ? Object.entries(vars).map(([name, value]) => ({ name, value })) : (vars ?? undefined),
    dependsOn: Array.isArray(dependsOn)
      ? dependsOn.map((entry) => (typeof entry === 'string' ? { path: entry } : entry))
      : (dependsOn ?? undefined),
  };
}

export function parseFolderFile(file: string, bytes: Uint8Array): FolderSettings {
  if (bytes.length > largestBytes) throw new UserError(`${file}: is larger than ${largestBytes / 1024} KiB.`);
  const documents = readDocuments(bytes).filter((document) => 'error' in document || (document.value ?? null) !== null);
  const [document, second] = documents;
  if (!document) return { vars: [], dependsOn: [] };
  if ('error' in document) throw new UserError(`${file}:${document.line}: ${document.error}`);
  const refuse = (issue: FieldIssue) => new UserError(`${file}:${document.lineOf(issue.path)}: ${formatIssue(issue)}`);
  if (second || !isRecord(document.value)) throw new UserError(`${file}: must hold one map, with vars and dependsOn.`);
  const other = Object.keys(document.value).find((field) => !Object.hasOwn(schema.shape, field));
  if (other !== undefined)
    throw refuse({ path: [other.slice(0, 100)], message: 'a folder may set only vars and dependsOn' });
  const [number] = document.altered;
  if (number) throw refuse({ path: number.path, message: 'is read as a number, and loses digits. Put it in quotes' });
  const checked = check(schema, inLongForm(document.value));
  if ('issues' in checked) throw refuse(checked.issues[0] ?? { path: [], message: 'is not valid' });
  const { vars = [], dependsOn = [] } = checked.value;
  const unclear = dependsOn.findIndex(({ name, path }) => !name === !path);
  if (unclear >= 0) throw refuse({ path: ['dependsOn', unclear], message: 'needs either a name or a path' });
  return { vars, dependsOn };
}

export function readFolderFile(view: SourceView, dir: string): FolderSettings {
  const [file, other] = filesIn(view, dir);
  if (file && other) throw new UserError(`${other.path}: the folder also has ${file.path}. Keep one of them.`);
  return parseFolderFile(file?.path ?? '', file?.content ?? new Uint8Array());
}
