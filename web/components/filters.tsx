// Controls that keep their values in the address.
import type { ComponentChildren } from 'preact';
import { fleetStore } from '../lib/fleet.ts';
import { number } from '../lib/format.ts';
import { hereWith, setParams, useParam } from '../lib/router.ts';
import { useStore } from '../lib/store.ts';
import { NavLink } from './nav-link.tsx';

export const SearchField = ({ label, param = 'q' }: { label: string; param?: string }) => (
  <input
    type="search"
    aria-label={label}
    placeholder={label}
    spellcheck={false}
    value={useParam(param)}
    onInput={({ currentTarget }) => setParams({ [param]: currentTarget.value })}
  />
);

interface SelectProps {
  param: string;
  label: string;
  /** Their words by their values. */
  options: Record<string, string>;
}

export function ParamSelect({ param, label, options }: SelectProps) {
  const chosen = useParam(param);
  // An address may name what no object has any more.
  const all = Object.hasOwn(options, chosen) ? options : { ...options, [chosen]: chosen };
  return (
    <select
      aria-label={label}
      value={chosen}
      onChange={({ currentTarget }) => setParams({ [param]: currentTarget.value })}
    >
      {Object.entries(all).map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>
  );
}

export function NamespaceSelect() {
  const items = [...(useStore(fleetStore)?.values() ?? [])];
  const namespaces = [...new Set(items.map(({ namespace }) => namespace))].sort();
  const options = { '': 'All namespaces', ...Object.fromEntries(namespaces.map((name) => [name, name])) };
  return <ParamSelect param="namespace" label="Namespace" options={options} />;
}

interface SwitchProps {
  label: string;
  /** Their words by the values of the parameter `view`. The one for '' is shown unless another is chosen. */
  views: Record<string, string>;
}

export function ViewSwitch({ label, views }: SwitchProps) {
  const given = useParam('view');
  const chosen = Object.hasOwn(views, given) ? given : '';
  return (
    <nav class="switch" aria-label={label}>
      {Object.entries(views).map(([view, words]) => (
        <NavLink key={view} href={hereWith({ view })} current={view === chosen}>
          {words}
        </NavLink>
      ))}
    </nav>
  );
}

interface CountProps {
  param: string;
  value: string;
  count: number;
  children: ComponentChildren;
}

/** A count that filters by what it counts. Choosing it again takes the filter off. */
export function CountFilter({ param, value, count, children }: CountProps) {
  const current = useParam(param) === value;
  return (
    <NavLink
      class={`count is-${(count && value) || 'plain'}`}
      href={hereWith({ [param]: current ? '' : value })}
      current={current}
    >
      <strong>{number(count)}</strong> <span>{children}</span>
    </NavLink>
  );
}
