import { useState } from 'preact/hooks';
import { signOut, userStore } from '../lib/api.ts';
import { connectionStore } from '../lib/connection.ts';
import { useAddress } from '../lib/router.ts';
import { useStore } from '../lib/store.ts';
import { chooseTheme, savedTheme, type Theme } from '../lib/theme.ts';
import { ConnectionSign } from './badges.tsx';
import { NavLink } from './nav-link.tsx';

function Account() {
  const user = useStore(userStore);
  const [failed, setFailed] = useState(false);
  return (
    <div class="account">
      <span class="user muted" title={user}>
        {user}
      </span>
      <button type="button" class="button quiet" onClick={() => signOut().catch(() => setFailed(true))}>
        {failed ? 'Still signed in: try again' : 'Sign out'}
      </button>
    </div>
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

const pages = {
  '/': 'Fleet',
  '/graph': 'Graph',
  '/rollouts': 'Rollouts',
  '/sets': 'Sets',
  '/checks': 'Checks',
  '/search': 'Search',
  '/audit': 'Audit',
};

export function TopBar() {
  const { pathname } = useAddress();
  return (
    <div class="top-bar">
      <a class="brand" href="/">
        <img src="/login/icon.svg" alt="" width="24" height="24" />
        nigari
      </a>
      <nav aria-label="Console">
        {Object.entries(pages).map(([path, label]) => (
          <NavLink key={path} href={path} current={pathname === path || pathname.startsWith(`${path}/`)}>
            {label}
          </NavLink>
        ))}
      </nav>
      <ConnectionSign state={useStore(connectionStore)} />
      <ThemeSwitch />
      <Account />
    </div>
  );
}
