import { useState } from 'preact/hooks';
import type { Session } from '../../src/server/api/schemas.ts';
import { signOut } from '../lib/api.ts';
import { connectionStore } from '../lib/fleet.ts';
import { useAddress } from '../lib/router.ts';
import { useStore } from '../lib/store.ts';
import { chooseTheme, savedTheme, type Theme } from '../lib/theme.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import { ConnectionSign } from './badges.tsx';
import { NavLink } from './nav-link.tsx';

function Account() {
  const { data } = useLoaded<Session>('/session');
  const [failed, setFailed] = useState(false);
  return (
    <>
      <span class="user muted" title={data?.user}>
        {data?.user}
      </span>
      <button type="button" class="button quiet" onClick={() => signOut().catch(() => setFailed(true))}>
        {failed ? 'Still signed in: try again' : 'Sign out'}
      </button>
    </>
  );
}

function ThemeSwitch() {
  const [theme, setTheme] = useState(savedTheme);
  function choose(chosen: Theme) {
    chooseTheme(chosen);
    setTheme(chosen);
  }
  return (
    <select aria-label="Theme" value={theme} onChange={({ currentTarget }) => choose(currentTarget.value as Theme)}>
      <option value="system">System theme</option>
      <option value="light">Light theme</option>
      <option value="dark">Dark theme</option>
    </select>
  );
}

export function TopBar() {
  const { pathname } = useAddress();
  return (
    <div class="top-bar">
      <a class="brand" href="/">
        <img src="/login/icon.svg" alt="" width="24" height="24" />
        nigari
      </a>
      <nav aria-label="Console">
        <NavLink href="/" current={pathname === '/'}>
          Fleet
        </NavLink>
        <NavLink href="/graph" current={pathname === '/graph'}>
          Graph
        </NavLink>
        <ConnectionSign state={useStore(connectionStore)} />
      </nav>
      <ThemeSwitch />
      <Account />
    </div>
  );
}
