// Who is signed in. All tabs of a browser share one cookie, so that can change while a page is open.
import type { Session } from '../../src/server/api/schemas.ts';
import { getJson, userStore } from './api.ts';
import { createStore } from './store.ts';

/** Whose name this tab showed before somebody else signed in. */
export const formerUserStore = createStore<string | undefined>(undefined);

let asking = false;

/** If the sign-in has ended, this leads to the sign-in page. */
export async function checkSession(): Promise<void> {
  if (asking) return;
  asking = true;
  const session = await getJson<Session>('/session').catch(() => undefined);
  asking = false;
  const before = userStore.get();
  if (!session || session.user === before) return;
  formerUserStore.set(before);
  userStore.set(session.user);
}

export function followSession(): void {
  // Every sign-in ends on a page of the console, which then tells the other tabs.
  const tabs = new BroadcastChannel('nigari.session');
  tabs.onmessage = checkSession;
  tabs.postMessage('opened');
  document.addEventListener('visibilitychange', checkSession);
  void checkSession();
}
