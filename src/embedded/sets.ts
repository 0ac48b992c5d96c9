// TerraformSets in a data folder. Their objects are rows that no file defines.

import type { ObjectName } from '../model/objects.ts';
import { idOf, keyOf } from '../model/objects.ts';
import type { Content } from '../model/schema/kinds.ts';
import { memberAnnotations } from '../model/sets.ts';
import { isWorthKeeping } from '../plan/ledger/inheritance.ts';
import type { Sets } from '../reconcile/ports.ts';
import { locateFolder } from '../source/folder/folder.ts';
import { withContent } from './manifests/sync.ts';
import type { Database } from './store/database.ts';
import { baseOf, folderIn, objectsIn } from './store/folders.ts';
import type { ObjectRow } from './store/objects.ts';
import { forget, namesOf, readRow, writeRow } from './store/objects.ts';
import { readStored } from './store/records.ts';

interface Options {
  manages(name: ObjectName): boolean;
  source: Sets['source'];
}

export function createSets(db: Database, { manages, source }: Options): Sets {
  const rowOf = (name: ObjectName) => readRow(db, idOf('TerraformSet', name));

  function update(
    name: ObjectName,
    change: (row: ObjectRow, content: Content & { kind: 'Terraform' }) => ObjectRow | undefined,
  ): void {
    db.transaction(() => {
      const row = readRow(db, idOf('Terraform', name));
      const next = row?.set && row.content?.kind === 'Terraform' && change(row, row.content);
      if (next) writeRow(db, idOf('Terraform', name), next);
    });
  }

  return {
    list: () => namesOf(db, 'TerraformSet'),
    get({ namespace, name }) {
      const { content, generation = 0, problem } = (manages({ namespace, name }) && rowOf({ namespace, name })) || {};
      if (content?.kind !== 'TerraformSet') return undefined;
      const { spec, labels, folderName } = content;
      return { namespace, name, uid: keyOf({ namespace, name }), generation, spec, labels, folderName, problem };
    },
    source,
    async neighbours(set) {
      const root = set.spec.sourceRef ? undefined : locateFolder(baseOf(rowOf(set))).root;
      return objectsIn(db, set.namespace).map(({ object, row }) => {
        const kept = row.set === idOf('TerraformSet', set) ? 'own' : 'other';
        const standing = row.problem?.reason === 'ManifestMissing' ? 'missing' : row.set ? kept : 'explicit';
        return { object, dir: folderIn(set, root, object, row), standing };
      });
    },
    versionOf(name) {
      const row = readRow(db, idOf('Terraform', name));
      return row && [row.generation, row.set, row.problem?.reason].join();
    },
    async write(set, { name, spec, labels, annotations }) {
      const id = idOf('Terraform', { namespace: set.namespace, name });
      db.transaction(() => {
        const [before, own] = [readRow(db, id), rowOf(set)];
        // A manifest may have come to define it, or the set may have gone, since they were read.
        if (!own || (before && !before.set && before.problem?.reason !== 'ManifestMissing')) return;
        const { file, baseDir, settings } = own;
        const row = {
          generation: 0,
          createdAt: Date.now(),
          ...before,
          file,
          baseDir,
          settings,
          set: idOf('TerraformSet', set),
        };
        writeRow(db, id, withContent(row, { kind: 'Terraform', spec, labels, annotations }));
      });
    },
    async setVanished(name, vanished) {
      update(name, (row, content) => {
        const { [memberAnnotations.vanished]: _, ...others } = content.annotations ?? {};
        const annotations = vanished ? { ...others, [memberAnnotations.vanished]: 'true' } : others;
        return { ...row, content: { ...content, annotations } };
      });
    },
    async release(name, message) {
      update(name, (row) => {
        const { ledger } = readStored(db, name);
        if (ledger.claim || isWorthKeeping(ledger))
          return { ...row, set: undefined, problem: { reason: 'ManifestMissing', message } };
        return void forget(db, name);
      });
    },
    report: async () => {},
  };
}
