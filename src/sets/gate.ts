// One commit can change both a folder's code and what its set makes of the folder. An object of a set is therefore given
// a revision only once the set has acted on it, or it could apply new code with old variables.

import { LRUCache } from 'lru-cache';
import { idOf, keyOf, stillExists, type Terraform } from '../model/objects.ts';
import { folderFile, hasVanished, memberAnnotations, normalFolder, setNameOf } from '../model/sets.ts';
import type { Home, Sources } from '../reconcile/ports.ts';
import { atMost } from '../support/cache.ts';
import { UserError } from '../support/errors.ts';
import type { SetController } from './controller.ts';
import { folderFileHash, readFolderFile } from './folder-file.ts';

export function behindSets(home: Home, sets: SetController): Home {
  /** By object: the state of its local folder for which its set was last asked to look again. */
  const asked = new LRUCache<string, string>(atMost(10_000));

  /** Whether the object of a moved folder's old name has yet to be given up. By then, the set has written all new ones. */
  async function isStillThere(
    { namespace, annotations }: Parameters<Sources['resolve']>[0],
    onRead: (id: string) => void,
  ): Promise<boolean> {
    const name = annotations?.[memberAnnotations.movedFrom];
    if (!name) return false;
    onRead(idOf('Terraform', { namespace, name }));
    return stillExists(await home.objects.get({ namespace, name }));
  }

  const resolve: Sources['resolve'] = async (object, tokens, onRead) => {
    const awaitsOld = await isStillThere(object, onRead);
    const source = await home.sources.resolve(object, tokens, onRead);
    const setName = setNameOf(object);
    if (setName === undefined || source.state !== 'ready') return source;
    const { namespace, annotations = {} } = object;
    const set = { namespace, name: setName };
    const waiting = { state: 'fetching' as const, path: source.path };
    const { view, pinned } = source.snapshot;
    const dir = normalFolder(source.path);
    const [noted, actual] = [annotations[memberAnnotations.folderFile], folderFileHash(view, dir)];

    if (!source.refreshing) await sets.catchUp(set, source.snapshot);
    const seen = view.kind(dir) ? actual : 'gone';
    if (!pinned && seen !== (asked.get(keyOf(object)) ?? noted)) {
      asked.set(keyOf(object), seen);
      await sets.sync(set);
    }
    // The change has been announced, so the object is looked at again.
    const now = await home.objects.get(object);
    const written = (each?: Terraform) =>
      each && [each.annotations?.[memberAnnotations.written], hasVanished(each), each.problem?.reason].join();
    if (written(now) !== written(object) || awaitsOld) return waiting;
    if (noted === actual || source.refreshing) return source;
    readFolderFile(view, dir);
    throw new UserError(
      `Its folder or its ${folderFile} has changed, and the TerraformSet ${setName} has not taken that in. See that set's status.`,
    );
  };
  return { ...home, sources: { ...home.sources, resolve } };
}
