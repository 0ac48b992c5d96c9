// The address bar holds the whole view, filters included, so that any view can be linked to.
import { useLayoutEffect } from 'preact/hooks';
import type { ObjectName } from '../../src/model/objects.ts';
import { createStore, useStore } from './store.ts';

const address = createStore(new URL(location.href));
const readAddress = () => address.set(new URL(location.href));

export const useAddress = (): URL => useStore(address);

export function useParam(name: string): string {
  return useAddress().searchParams.get(name) ?? '';
}

type Params = Record<string, string>;

/** This page with other parameters. An empty one is removed, and paging starts again unless it is among them. */
export function hereWith(params: Params): string {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries({ page: '', ...params })) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url.pathname + url.search;
}

/** For fields, where a history entry for each key would spoil the Back button. */
export function setParams(params: Params): void {
  history.replaceState(null, '', hereWith(params));
  readAddress();
}

export function navigate(to: string): void {
  const from = location.pathname;
  history.pushState(null, '', to);
  readAddress();
  if (location.pathname !== from) scrollTo(0, 0);
}

/** Makes plain links within the console change the view without loading the page again. */
export function startRouter(): void {
  addEventListener('popstate', readAddress);
  addEventListener('click', (event) => {
    if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    const link = event.target instanceof Element ? event.target.closest('a') : null;
    const to = link?.getAttribute('href');
    if (!to?.startsWith('/') || link?.hasAttribute('target')) return;
    event.preventDefault();
    navigate(to);
  });
}

export function useTitle(title: string): void {
  useLayoutEffect(() => {
    document.title = `${title} · nigari`;
  }, [title]);
}

/** An object's page, and also its path in the API. */
export const pathOf = ({ namespace, name }: ObjectName): string =>
  `/terraforms/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}`;
