import { createStore, useStore } from './store.ts';

const ticks = createStore(0);
setInterval(() => ticks.set(ticks.get() + 1), 10_000);

/** A number that grows every ten seconds. */
export const useTicks = (): number => useStore(ticks);
