import { basename } from 'node:path';
import { withImposed } from '../manifest/guardrails-file.ts';
import { decryptedSecret } from '../manifest/parse.ts';
import { idOf, nameFromKey, type ObjectName } from '../model/objects.ts';
import { Failure } from '../model/problem.ts';
import type { Objects } from '../reconcile/ports.ts';
import { locateFolder } from '../source/folder/folder.ts';
import { UserError } from '../support/errors.ts';
import { bindingGuardrails } from './manifests/scope.ts';
import type { Database } from './store/database.ts';
import { encryptFromNowOn } from './store/encryption.ts';
import { baseOf, folderIn, objectsIn } from './store/folders.ts';
import { readersOf, readRow, readTerraform, terraformNames, writeRow } from './store/objects.ts';
import { readView, writeView } from './store/views.ts';

function localRootOf(db: Database, name: ObjectName): string {
  const own = readTerraform(db, name);
  return locateFolder(baseOf(own?.row), own?.object.spec.path).root;
}

export function createObjects(db: Database, manages: (name: ObjectName) => boolean): Objects {
  return {
    list: () => terraformNames(db).filter(manages),
    manages,
    async get(name) {
      const found = readTerraform(db, name);
      return found && withImposed(found.object, found.row.settings?.guardrails, ...bindingGuardrails(db));
    },
    async inFolder(object, dir) {
      const root = object.spec.sourceRef ? undefined : localRootOf(db, object);
      return objectsIn(db, object.namespace, basename(dir)).flatMap((other) =>
        folderIn(object, root, other.object, other.row) === dir ? other.object : [],
      );
    },
    readersOf: async (object) => readersOf(db, object),
    mayCrossNamespaces: (object) => Boolean(readRow(db, idOf('Terraform', object))?.settings?.crossNamespace),
    mayBreakTheGlass: (object) => Boolean(readRow(db, idOf('Terraform', object))?.settings?.breakTheGlass),
    status: (name) => readView(db, name)?.status,
    writeStatus: async (facts, status) => writeView(db, facts, status),

    async data(kind, name) {
      const id = idOf(kind, name);
      const { content, problem } = readRow(db, id) ?? {};
      if (problem) throw new Failure('VarsGenerationFailed', `${id} cannot be used: ${problem.message}`);
      if (!content || !('data' in content)) return undefined;
      if (!content.encrypted) return content;
      try {
        const secret = decryptedSecret(id, content.encrypted).content;
        encryptFromNowOn(db);
        return secret;
      } catch (error) {
        throw error instanceof UserError ? new Failure('VarsGenerationFailed', error.message) : error;
      }
    },

    async writeOutputs({ namespace }, name, secret) {
      const row = { content: { kind: 'Secret' as const, ...secret }, generation: 1, createdAt: Date.now() };
      writeRow(db, idOf('Secret', { namespace, name }), row);
    },

    removeOutputs: async ({ namespace }, name) => writeRow(db, idOf('Secret', { namespace, name }), undefined),
    outputsConflict(object, { owner }) {
      if (!owner) return 'is defined in a manifest: give spec.writeOutputsToSecret another name';
      const other = owner === object.uid ? undefined : readTerraform(db, nameFromKey(owner))?.object;
      const shared = other?.spec.writeOutputsToSecret?.name === object.spec.writeOutputsToSecret?.name;
      return shared && other?.problem?.reason !== 'ManifestMissing'
        ? `already holds the outputs of ${owner}`
        : undefined;
    },
  };
}
