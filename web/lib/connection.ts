import { createStore } from './store.ts';

export type Connection = 'connecting' | 'live' | 'down';

/** That of the fleet's stream, which every page has. */
export const connectionStore = createStore<Connection>('connecting');
