import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { idOf } from '../model/objects.ts';
import { type Ledger, treesInUse } from '../model/records/ledger.ts';
import { externalArtifactAdvice } from '../model/schema/source-issues.ts';
import type { SourceDefinition } from '../model/schema/sources.ts';
import { type Reference, sourceOf } from '../model/spec.ts';
import { type FoundSource, fetchedSource } from '../reconcile/inputs/fetched-source.ts';
import { accessDenied } from '../reconcile/inputs/inputs.ts';
import type { Objects, Sets, Sources } from '../reconcile/ports.ts';
import { openContentStore } from '../source/content-store.ts';
import { createFetchers, type FetcherOptions, type FetchRecord } from '../source/fetch/fetchers.ts';
import { hasOwnPatterns, omissions } from '../source/flux/exclusions.ts';
import { folderSnapshot, locateFolder } from '../source/folder/folder.ts';
import { treeFormat } from '../source/tree.ts';
import { UserError } from '../support/errors.ts';
import type { Watcher } from './manifests/watcher.ts';
import { archiveOf } from './store/archive.ts';
import { type Database, readMeta, writeMeta } from './store/database.ts';
import { baseOf } from './store/folders.ts';
import { namesOf, readRow } from './store/objects.ts';

interface Options {
  objects: Objects;
  fetch: FetcherOptions['fetch'];
  watcher?: Watcher;
  notify(id: string): void;
}

const hourMs = 3_600_000;

export function createSources(db: Database, { objects, fetch, watcher, notify }: Options) {
  const store = openContentStore(join(db.dir, 'content'));
  const place = { cacheDir: join(db.dir, 'sources'), trustHost: true };
  const storedFetch = (id: string): (FetchRecord & { format?: number }) | null =>
    JSON.parse(db.get<{ body: string }>('SELECT body FROM fetches WHERE id = ?', id)?.body ?? 'null');
  const fetchers = createFetchers({
    store,
    ...place,
    fetch,
    onChange: notify,
    records: {
      get(id) {
        const stored = storedFetch(id);
        if (!stored) return undefined;
        const { format, ...record } = stored;
        // An earlier release's record never equals a new one, so the next fetch replaces it.
        return format === treeFormat ? record : { ...record, outdated: true };
      },
      set: (id, record) =>
        db.transaction(() => {
          db.run('INSERT OR REPLACE INTO fetches VALUES (?, ?)', id, JSON.stringify({ ...record, format: treeFormat }));
          db.announce(id);
        }),
    },
  });

  function folder(id: string, modulePath?: string) {
    const manifestDir = baseOf(readRow(db, id));
    const { root, path } = locateFolder(manifestDir, modulePath);
    const watched = new Set<string>();
    const onFolder = (dir: string) => {
      if (!watched.has(dir)) watcher?.add(dir, id, () => notify(id));
      watched.add(dir);
    };
    return {
      state: 'ready' as const,
      path,
      base: relative(root, manifestDir),
      snapshot: folderSnapshot(root, { store, skip: [db.dir, archiveOf(db)], onFolder }),
    };
  }

  function find(ref: Reference): FoundSource | undefined {
    const id = idOf(ref.kind, ref);
    const { content, problem } = readRow(db, id) ?? {};
    if (problem) return { problem: `${id} cannot be used: ${problem.message}` };
    if (!content || content.kind === 'Terraform' || content.kind === 'TerraformSet' || !('spec' in content))
      return undefined;
    watchRepository(id, content);
    return { definition: content };
  }

  async function fetched(ref: Reference, tokens: string[], onRead: (id: string) => void) {
    if (ref.kind === 'ExternalArtifact') throw new UserError(externalArtifactAdvice);
    const found = find(ref);
    const findOnce = (wanted: Reference) => (wanted.name === ref.name ? found : find(wanted));
    const options = { fetchers, objects, find: findOnce, missing: 'is not in the manifests' };
    const state = await fetchedSource(options, ref, tokens, onRead);
    if (!found || 'problem' in found) return state;
    const { kind, spec } = found.definition;
    // A suspended source keeps the tree that an earlier release fetched, which lacks what Flux leaves out by default.
    const isKept = spec.suspend && kind !== 'Bucket' && storedFetch(idOf(kind, ref))?.format !== treeFormat;
    if (!isKept || state.state !== 'ready' || hasOwnPatterns(state.snapshot.view, spec.ignore)) return state;
    return { ...state, snapshot: { ...state.snapshot, omissions: omissions.earlierFetch } };
  }

  /** A repository on this machine needs no polling: a commit or a push changes its references. */
  function watchRepository(id: string, { kind, spec }: SourceDefinition): void {
    if (kind !== 'GitRepository' || !spec.url.startsWith('file:///')) return;
    const branchDir = dirname(join('heads', spec.ref?.branch ?? 'main'));
    for (const gitDir of ['.git', '']) {
      for (const refs of [branchDir, 'tags']) {
        watcher?.add(join(fileURLToPath(spec.url), gitDir, 'refs', refs), id, () => fetchers.poke(id));
      }
    }
  }

  const sources: Sources = {
    ...place,
    store,
    gitNames: () => namesOf(db, 'GitRepository'),
    gitSpec(name) {
      const { content } = readRow(db, idOf('GitRepository', name)) ?? {};
      return content?.kind === 'GitRepository' ? content.spec : undefined;
    },
    poke: async (name) => fetchers.poke(idOf('GitRepository', name)),
    async resolve(object, tokens, onRead) {
      const ref = sourceOf(object);
      return ref
        ? { ...(await fetched(ref, tokens, onRead)), path: object.spec.path ?? '' }
        : folder(idOf('Terraform', object), object.spec.path);
    },
  };

  /** Drops source files that no fetch and no ledger names. It does so at most once an hour. */
  function collect(): void {
    const now = Date.now();
    if (now - Number(readMeta(db, 'collectedAt') ?? 0) < hourMs) return;
    writeMeta(db, 'collectedAt', String(now));
    const bodies = <T>(table: string): T[] =>
      db.all<{ body: string }>(`SELECT body FROM ${table}`).map(({ body }) => JSON.parse(body));
    const artifacts = bodies<FetchRecord>('fetches').flatMap(({ artifact }) => artifact?.digest ?? []);
    store.collect([...artifacts, ...bodies<Ledger>('ledgers').flatMap(treesInUse)], now - hourMs);
  }

  const sourceOfSet: Sets['source'] = async (set, onRead) => {
    const ref = sourceOf(set);
    if (!ref) return folder(idOf('TerraformSet', set));
    if (ref.namespace !== set.namespace && !readRow(db, idOf('TerraformSet', set))?.settings?.crossNamespace)
      throw accessDenied(idOf(ref.kind, ref));
    return fetched(ref, [], onRead);
  };

  return { sources, sourceOfSet, collect, stop: fetchers.stop };
}
