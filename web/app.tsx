import type { FunctionComponent } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { NotFound, Notice } from './components/states.tsx';
import { TopBar } from './components/top-bar.tsx';
import { ArchivedPage } from './estate/archived-page.tsx';
import { AuditPage } from './estate/audit-page.tsx';
import { ChecksPage } from './estate/checks-page.tsx';
import { SearchPage } from './estate/search-page.tsx';
import { SetsPage } from './estate/sets-page.tsx';
import { FleetPage } from './fleet/fleet-page.tsx';
import { GraphPage } from './graph/graph-page.tsx';
import { userStore } from './lib/api.ts';
import { connectionStore } from './lib/connection.ts';
import { useAddress } from './lib/router.ts';
import { formerUserStore } from './lib/session.ts';
import { useStore } from './lib/store.ts';
import { ObjectPage } from './object/object-page.tsx';
import { RolloutPage } from './rollouts/rollout-page.tsx';
import { RolloutsPage } from './rollouts/rollouts-page.tsx';

const pages: Record<string, FunctionComponent> = {
  '/': FleetPage,
  '/graph': GraphPage,
  '/rollouts': RolloutsPage,
  '/sets': SetsPage,
  '/checks': ChecksPage,
  '/search': SearchPage,
  '/audit': AuditPage,
};

function Page({ path }: { path: string }) {
  const Fixed = pages[path];
  if (Fixed) return <Fixed />;
  const [, rollout] = /^\/rollouts\/([\w-]+)$/.exec(path) ?? [];
  if (rollout) return <RolloutPage key={rollout} id={rollout} />;
  if (/^\/archive(\/[^/]+){3}$/.test(path)) return <ArchivedPage path={path} />;
  const [, namespace, name, view = ''] = /^\/terraforms\/([\w.-]+)\/([\w.-]+)(\/.+)?$/.exec(path) ?? [];
  if (!namespace || !name) return <NotFound />;
  return <ObjectPage key={`${namespace}/${name}`} object={{ namespace, name }} view={view} />;
}

function OtherUser() {
  const [former, user] = [useStore(formerUserStore), useStore(userStore)];
  if (!former) return null;
  return (
    <Notice tone="warn" onDismiss={() => formerUserStore.set(undefined)}>
      <p>
        <strong>{user}</strong> has signed in, in another tab. What you do here is now done in that name.
      </p>
    </Notice>
  );
}

function StreamWarning() {
  return (
    <div role="status">
      {useStore(connectionStore) === 'down' && (
        <p class="stream-down">Live updates have stopped, so this page may be out of date. Reconnecting…</p>
      )}
    </div>
  );
}

export function App() {
  const { pathname } = useAddress();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(pathname);
  // Another user has other rights, and has not read what is on screen: the page starts afresh.
  const user = useStore(userStore);
  const visit = useRef({ user, number: 0 });
  if (user !== visit.current.user)
    visit.current = { user, number: visit.current.number + Number(Boolean(visit.current.user)) };

  // A link that went away with its page has taken the focus with it.
  useLayoutEffect(() => {
    if (shown.current !== pathname && document.activeElement === document.body) {
      main.current?.focus({ preventScroll: true });
    }
    shown.current = pathname;
  }, [pathname]);

  return (
    <>
      <a class="skip button" href="#main">
        Skip to content
      </a>
      <header>
        <TopBar />
        <StreamWarning />
      </header>
      <main id="main" ref={main} tabIndex={-1}>
        <OtherUser />
        <Page key={visit.current.number} path={pathname.replace(/(.)\/$/, '$1')} />
      </main>
    </>
  );
}
