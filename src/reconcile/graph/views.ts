// Keeps the view of each dependency until something that it was made from changes, so that the work for a graph grows
// with its size, and not with the number of its paths.

import { idOf, keyInId, keyOf, nameFromKey, type ObjectName, type Terraform } from '../../model/objects.ts';
import { createInterests } from '../interests.ts';
import type { Observed } from '../observe.ts';
import type { Objects } from '../ports.ts';
import { cycleIn } from './cycles.ts';
import { type Dependencies, type DependencyView, observeDependencies } from './dependencies.ts';
import { anyNewObjectIn } from './missing.ts';
import { plainView, signatureOf } from './view.ts';

interface Made {
  view: DependencyView;
  signature: string;
  /** The object's uid and generation. */
  version: string;
  /** The signatures of its dependencies' views, by key. */
  from: Map<string, string>;
  /** After a start, a dependant often gets to an object before the controller does, which then need not look again. */
  unused?: Observed;
}

interface Node {
  made?: Made;
  /** `suspect`: something further up has changed, which may or may not have reached its dependencies. */
  state: 'fresh' | 'suspect' | 'outdated';
  /** Counts the changes to what it has read. */
  changes: number;
  /** As it was read for the view that is being made, since several walks may pass it meanwhile. */
  object?: Terraform;
  making?: { changes: number; from: string; made: Promise<Made> };
}

/** One descent from an object through its dependencies. */
interface Walk {
  path: Set<string>;
  seen: Map<string, Seen>;
  /** The count of all changes when it began. */
  changes: number;
}

type OnRead = (id: string) => void;
type Seen = Pick<Made, 'view' | 'signature'>;

const seenAs = (view: DependencyView): Seen => ({ view, signature: signatureOf(view) });
const versionOf = ({ uid, generation }: Terraform) => `${uid} ${generation}`;

export interface ViewSource {
  objects: Pick<Objects, 'get' | 'list' | 'mayCrossNamespaces'>;
  /** Gathers an object's facts, and judges it by them. */
  make(object: Terraform, dependencies: Dependencies, onRead: OnRead): Promise<Pick<Made, 'view' | 'unused'>>;
}

export function createViews({ objects, make }: ViewSource) {
  let names: ObjectName[] | undefined;
  const nodes = new Map<string, Node>();
  /** What each view was made from, and whose views each object has used. Both only grow while the object exists. */
  const [reads, uses] = [createInterests(), createInterests()];
  let changes = 0;

  function nodeOf(key: string): Node {
    const node = nodes.get(key) ?? { state: 'outdated', changes: 0 };
    nodes.set(key, node);
    return node;
  }

  function suspectBelow(key: string): void {
    const pending = [key];
    for (const above of pending) {
      for (const dependant of uses.readersOf(above)) {
        const node = nodes.get(dependant);
        if (node?.state !== 'fresh') continue;
        node.state = 'suspect';
        pending.push(dependant);
      }
    }
  }

  function outdate(key: string): void {
    const node = nodes.get(key);
    changes += 1;
    if (!node) return;
    node.changes += 1;
    node.state = 'outdated';
    node.object = undefined;
    suspectBelow(key);
  }

  /** `since` is the node's count of changes from before anything was read for `made`. */
  function keep(key: string, node: Node, made: Made, since: number, walk: Walk): void {
    if (node.changes !== since) return;
    const isCurrent = ([dependency, signature]: [string, string]) =>
      nodes.get(dependency)?.state === 'fresh' && nodes.get(dependency)?.made?.signature === signature;
    // The members of a cycle rest on each other, so none can be fresh before the others.
    const isFresh = made.view.cycle ? walk.changes === changes : [...made.from].every(isCurrent);
    if (!isFresh || made.signature !== node.made?.signature) suspectBelow(key);
    Object.assign(node, { made, object: undefined, state: isFresh ? 'fresh' : 'suspect' });
  }

  async function objectOf(name: ObjectName): Promise<Terraform | undefined> {
    const node = nodeOf(keyOf(name));
    const since = node.changes;
    const object = node.object ?? (await objects.get(name));
    if (node.changes === since && node.state !== 'fresh') node.object = object;
    return object;
  }

  function dependenciesFor(object: Terraform, walk: Walk, from: Made['from'], onRead: OnRead, get = objects.get) {
    return observeDependencies(object, {
      crossNamespace: objects.mayCrossNamespaces(object),
      existing() {
        onRead(anyNewObjectIn(object.namespace));
        names ??= objects.list();
        return names;
      },
      get(name) {
        onRead(idOf('Terraform', name));
        return get(name);
      },
      async view(dependency) {
        const key = keyOf(dependency);
        uses.add(keyOf(object), key);
        // Another process may have changed it, and not have told this one yet.
        const node = nodes.get(key);
        if (node?.made && node.state !== 'outdated' && node.made.version !== versionOf(dependency)) outdate(key);
        const { view, signature } = await see(key, walk);
        from.set(key, signature);
        return view;
      },
    });
  }

  async function see(key: string, walk: Walk): Promise<Seen> {
    if (walk.path.has(key)) return seenAs({ standing: 'failed', busy: false, cycle: cycleIn(walk.path, key) });
    const node = nodeOf(key);
    const known = node.state === 'fresh' ? node.made : walk.seen.get(key);
    if (known) return known;
    walk.path.add(key);
    const seen = (await confirmed(key, node, walk)) ?? (await remade(key, node, walk));
    walk.path.delete(key);
    walk.seen.set(key, seen);
    return seen;
  }

  /** The view of a suspect node, if those of its dependencies have turned out the same. */
  async function confirmed(key: string, node: Node, walk: Walk): Promise<Made | undefined> {
    const { made, changes: since } = node;
    if (node.state !== 'suspect' || !made || made.view.cycle) return undefined;
    // Waiting unwinds the stack, which a long chain would overflow.
    await undefined;
    for (const [dependency, signature] of made.from)
      if ((await see(dependency, walk)).signature !== signature) return undefined;
    if (node.changes !== since) return undefined;
    if (node.made === made) keep(key, node, made, since, walk);
    return node.made;
  }

  async function remade(key: string, node: Node, walk: Walk): Promise<Seen> {
    const since = node.changes;
    const onRead = (id: string) => reads.add(key, id);
    const object = await objectOf(nameFromKey(key));
    if (!object) return seenAs({ standing: 'failed', busy: false });
    const from: Made['from'] = new Map();
    const dependencies = await dependenciesFor(object, walk, from, onRead, objectOf);
    // Several walks may be on their way back down the same chain.
    if (node.state === 'fresh' && node.made) return node.made;
    const inputs = [...from].join();
    async function fresh(found: Terraform): Promise<Made> {
      const plain = plainView(found, dependencies);
      const { view, unused } = plain ? { view: plain, unused: undefined } : await make(found, dependencies, onRead);
      return { ...seenAs(view), version: versionOf(found), from, unused };
    }
    const shared = node.making?.changes === since && node.making.from === inputs ? node.making : undefined;
    node.making = shared ?? { changes: since, from: inputs, made: fresh(object) };
    const { making } = node;
    try {
      const made = await making.made;
      keep(key, node, made, since, walk);
      return made;
    } finally {
      if (node.making === making) node.making = undefined;
    }
  }

  const newWalk = (...path: string[]): Walk => ({ path: new Set(path), seen: new Map(), changes });

  return {
    see: (key: string) => see(key, newWalk()),
    /** The last view that was kept, which may be outdated. */
    last: (key: string): Made | undefined => nodes.get(key)?.made,
    dependantsOf: uses.readersOf,
    outdate,
    outdateNames() {
      names = undefined;
    },
    outdateAll() {
      names = undefined;
      [...nodes.keys()].forEach(outdate);
    },

    /** Outdates what `id` has gone into, and returns the objects that have read it. */
    notice(id: string): string[] {
      const own = id.startsWith('Terraform/') ? [keyInId(id)] : [];
      const readers = reads.readersOf(id);
      for (const key of [...own, ...readers]) outdate(key);
      return readers;
    },

    forget(key: string): void {
      outdate(key);
      nodes.delete(key);
      for (const kept of [reads, uses]) kept.clear(key);
    },

    /** For the controller's own look at an object, from which a view is made too. Call it before the object is read. */
    begin(key: string) {
      const [node, walk] = [nodeOf(key), newWalk(key)];
      const since = node.changes;
      const from: Made['from'] = new Map();
      return {
        from,
        onRead: (id: string) => reads.add(key, id),
        dependenciesFor: (object: Terraform, onRead: OnRead) => dependenciesFor(object, walk, from, onRead),
        keep: (object: Terraform, view: DependencyView) =>
          keep(key, node, { ...seenAs(view), version: versionOf(object), from }, since, walk),

        /** What a dependant has gathered about the object, if that is still current. It is given out once. */
        takeUnused(object: Terraform): Made | undefined {
          const { made } = node;
          if (!made?.unused) return undefined;
          node.made = { ...made, unused: undefined };
          return node.state === 'fresh' && made.version === versionOf(object) ? made : undefined;
        },
      };
    },
  };
}
