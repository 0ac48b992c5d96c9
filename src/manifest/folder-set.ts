// `nigari run DIR` is a TerraformSet for that folder, which no file defines.

import { basename, dirname } from 'node:path';
import { idOf } from '../model/objects.ts';
import { sha256 } from '../support/hash.ts';
import type { Manifest } from './parse.ts';

export function folderSet(file: string, namespace: string): Manifest {
  const dir = dirname(file);
  const name = `folder-${sha256(dir).slice(0, 12)}`;
  const content = { kind: 'TerraformSet' as const, spec: {}, folderName: basename(dir) };
  return {
    id: idOf(content.kind, { namespace, name }),
    kind: content.kind,
    namespace,
    name,
    file,
    line: 1,
    content,
    document: { spec: {} },
  };
}
