// Gathers an object's facts with those of its dependencies, and wakes its dependants when it means something new to them.

import { setImmediate } from 'node:timers/promises';
import { keyOf, nameFromKey, type Terraform } from '../../model/objects.ts';
import { type Observed, type Observer, observe } from '../observe.ts';
import { plainView, signatureOf, viewOf } from './view.ts';
import { createViews } from './views.ts';

/** `wake` asks for another look at an object. */
export function createGraph(base: Omit<Observer, 'onRead'>, wake: (key: string) => void) {
  const { home } = base;
  /** By object: the signatures of its dependencies' views that it last went by. */
  const wentBy = new Map<string, Map<string, string>>();
  const views = createViews({
    objects: home.objects,
    async make(object, dependencies, onRead) {
      // Through the event loop, so that a long chain does not keep signals and runners waiting.
      await setImmediate();
      const observed = await observe({ ...base, onRead }, object, dependencies);
      const unused = home.objects.manages(object) && !wentBy.has(keyOf(object)) ? observed : undefined;
      return { view: await viewOf(home, observed.facts, dependencies), unused };
    },
  });
  const isUsed = (key: string) => views.dependantsOf(key).length > 0;

  function wakeDependants(key: string, signature: string): void {
    for (const dependant of views.dependantsOf(key)) {
      const signatures = wentBy.get(dependant);
      // One that has yet to look at this dependency will see it as it is.
      const isBehind = signatures
        ? (signatures.get(key) ?? signature) !== signature
        : !home.objects.manages(nameFromKey(dependant));
      if (!isBehind) continue;
      signatures?.set(key, signature);
      wake(dependant);
    }
  }

  function noteSeen(key: string, from: Map<string, string>): void {
    wentBy.set(key, new Map(from));
    // A view may have been replaced while the next one was waited for.
    if ([...from].some(([above, signature]) => (views.last(above)?.signature ?? signature) !== signature)) wake(key);
  }

  async function look(
    begun: ReturnType<typeof views.begin>,
    object: Terraform,
    tell: Observer['onRead'],
  ): Promise<Observed> {
    const key = keyOf(object);
    const gathered = begun.takeUnused(object);
    noteSeen(key, gathered?.from ?? new Map());
    if (gathered?.unused) {
      wakeDependants(key, gathered.signature);
      return gathered.unused;
    }
    // The view of an object outside any graph is not needed. That of a dependant may be, in a moment.
    const isLinked = isUsed(key) || Boolean(object.spec.dependsOn?.length);
    function onRead(id: string): void {
      tell(id);
      if (isLinked) begun.onRead(id);
    }
    const dependencies = await begun.dependenciesFor(object, onRead);
    noteSeen(key, begun.from);
    const observed = await observe({ ...base, onRead }, object, dependencies);
    if (!isLinked && !isUsed(key)) return observed;
    const view = plainView(object, dependencies) ?? (await viewOf(home, observed.facts, dependencies));
    if (isLinked) begun.keep(object, view);
    wakeDependants(key, signatureOf(view));
    return observed;
  }

  return {
    /** Call it before the object is read. The function that it returns gathers the object's facts. */
    begin(key: string) {
      const begun = views.begin(key);
      return (object: Terraform, onRead: Observer['onRead']) => look(begun, object, onRead);
    },

    /** For an object that is gone, or that this controller does not run. Its dependants still have to hear of it. */
    async passOn(key: string): Promise<void> {
      if (isUsed(key) && (await home.objects.get(nameFromKey(key)))) {
        const { signature } = await views.see(key);
        wentBy.set(key, new Map(views.last(key)?.from));
        return wakeDependants(key, signature);
      }
      views.forget(key);
      wentBy.delete(key);
    },

    /** After an error: its dependants must not go on waiting for what it was last seen to be doing. */
    giveUp(key: string): void {
      views.outdate(key);
      wakeDependants(key, 'error');
    },

    /** `id` has changed, as in `Home.subscribe`. */
    notice(id: string): void {
      for (const key of views.notice(id)) wake(key);
    },

    /** After a change that nothing has announced, such as one to the operator's guardrails. */
    outdateAll: views.outdateAll,

    /** After an object has come or gone. */
    outdateNames: views.outdateNames,
  };
}
