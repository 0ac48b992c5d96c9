import { HttpError, post, request } from './http.ts';
import { createStore } from './store.ts';

export const apiRoot = '/api/v1';

/** The name that the page shows. The server refuses a change if the cookie is somebody else's. */
export const userStore = createStore<string | undefined>(undefined);

/** Requests that are on their way fail as the session ends. They must not lead the next user back to this page. */
let signingOut = false;

export async function signOut(): Promise<void> {
  signingOut = true;
  try {
    await post('/logout');
  } catch (error) {
    signingOut = false;
    throw error;
  }
  location.assign('/login');
}

function signInAgain(error: unknown): never {
  if (error instanceof HttpError && error.status === 401 && !signingOut) {
    location.assign(`/login?${new URLSearchParams({ next: location.pathname + location.search })}`);
  }
  throw error;
}

const get = (path: string) => request(apiRoot + path).catch(signInAgain);

export const getJson = async <T>(path: string): Promise<T> => (await get(path)).json();

export const getText = async (path: string): Promise<string> => (await get(path)).text();

export const postJson = async <T>(path: string, body?: object): Promise<T> =>
  (await post(apiRoot + path, body, userStore.get()).catch(signInAgain)).json();
