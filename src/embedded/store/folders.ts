// Tells which objects have the same folder.

import { dirname, relative, resolve } from 'node:path';
import { keyInId, nameFromKey } from '../../model/objects.ts';
import type { TerraformSpec } from '../../model/schema/terraform.ts';
import { normalFolder } from '../../model/sets.ts';
import { sourceOf } from '../../model/spec.ts';
import { isWithin } from '../../source/tree.ts';
import { canonicalJson } from '../../support/json.ts';
import type { Database } from './database.ts';
import type { ObjectRow } from './objects.ts';
import { readTerraform } from './objects.ts';

type Placed = { namespace: string; spec: Pick<TerraformSpec, 'sourceRef' | 'path'> };

/** Where the local paths in a row's spec start. */
export const baseOf = (row: ObjectRow | undefined): string => row?.baseDir ?? dirname(row?.file ?? '');

/** The object's folder in the source of `other`, if it is in that source. `root` is the root of that, if it is local. */
export function folderIn(other: Placed, root: string | undefined, object: Placed, row: ObjectRow): string | undefined {
  if (canonicalJson(sourceOf(other)) !== canonicalJson(sourceOf(object))) return undefined;
  if (root === undefined) return normalFolder(object.spec.path);
  const dir = relative(root, resolve(baseOf(row), object.spec.path ?? ''));
  return isWithin(dir, '..') ? undefined : dir;
}

/** The objects of a namespace. `hint` is a text that their paths must hold, which saves parsing the others. */
export const objectsIn = (db: Database, namespace: string, hint = '') =>
  db
    .all<{ id: string }>(
      `SELECT id FROM objects WHERE id GLOB ?1 AND instr(body, ?2)
        AND instr(json_extract(body, '$.content.spec.path', '$.file', '$.baseDir'), ?2) ORDER BY id`,
      `Terraform/${namespace}/*`,
      JSON.stringify(hint).slice(1, -1),
    )
    .flatMap(({ id }) => readTerraform(db, nameFromKey(keyInId(id))) ?? []);
