import { createStore } from './store.ts';

export type Connection = 'connecting' | 'live' | 'down';

/** The state of the fleet's stream, which every page has. */
export const connectionStore = createStore<Connection>('connecting');
