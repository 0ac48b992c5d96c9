// Controls that keep their values in the address.
import type { ComponentChildren } from 'preact';
import type { FleetItem } from '../../src/server/api/schemas.ts';
import { number } from '../lib/format.ts';
import { hereWith, setParams, useParam } from '../lib/router.ts';
import { NavLink } from './nav-link.tsx';

export const SearchField = ({ label }: { label: string }) => (
  <input
    type="search"
    aria-label={label}
    placeholder={label}
    spellcheck={false}
    value={useParam('q')}
    onInput={({ currentTarget }) => setParams({ q: currentTarget.value })}
  />
);

export function NamespaceSelect({ items }: { items: FleetItem[] }) {
  const chosen = useParam('namespace');
  const namespaces = [...new Set([chosen, ...items.map(({ namespace }) => namespace)])].filter(Boolean).sort();
  return (
    <select
      aria-label="Namespace"
      value={chosen}
      onChange={({ currentTarget }) => setParams({ namespace: currentTarget.value })}
    >
      <option value="">All namespaces</option>
      {namespaces.map((namespace) => (
        <option key={namespace} value={namespace}>
          {namespace}
        </option>
      ))}
    </select>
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
