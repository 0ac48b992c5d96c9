// Controls that keep their values in the address.
import type { ComponentChildren } from 'preact';
import type { FleetItem } from '../../src/server/api/schemas.ts';
import { number } from '../lib/format.ts';
import { hereWith, setParams, useParam } from '../lib/router.ts';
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

export function NamespaceSelect({ items }: { items: FleetItem[] }) {
  const namespaces = [...new Set(items.map(({ namespace }) => namespace))].sort();
  const options = { '': 'All namespaces', ...Object.fromEntries(namespaces.map((name) => [name, name])) };
  return <ParamSelect param="namespace" label="Namespace" options={options} />;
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
