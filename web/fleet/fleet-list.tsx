import { useRef } from 'preact/hooks';
import type { FleetItem } from '../../src/server/api/schemas.ts';
import { Ago } from '../components/ago.tsx';
import { StandingBadge } from '../components/badges.tsx';
import { shortRevision } from '../lib/format.ts';
import { keyOf, pathOf } from '../lib/router.ts';
import { useWindow } from './use-window.ts';

function Row({ item }: { item: FleetItem }) {
  const { standing, namespace, name, message, revision, since, planId } = item;
  return (
    <>
      <StandingBadge standing={standing} />
      <a class="name" href={pathOf(item)} title={keyOf(item)}>
        <strong>{name}</strong> <span class="muted">{namespace}</span>
      </a>
      <span class="message muted" title={message}>
        {shortRevision(message)}
      </span>
      <code class="revision muted">{shortRevision(revision ?? '')}</code>
      <span class="since muted">{since && <Ago time={since} />}</span>
      {planId && standing !== 'working' && (
        <a class="review button" href={`${pathOf(item)}/plan`} aria-label={`Review the plan of ${keyOf(item)}`}>
          Review
        </a>
      )}
    </>
  );
}

export function FleetList({ items }: { items: FleetItem[] }) {
  const list = useRef<HTMLUListElement>(null);
  const { first, last } = useWindow(list, items.length);
  return (
    <div class="panel">
      <ul class="fleet" aria-label="Objects" ref={list} style={{ '--rows': items.length, '--above': first }}>
        {items.slice(first, last).map((item, index) => (
          <li key={keyOf(item)} aria-setsize={items.length} aria-posinset={first + index + 1}>
            <Row item={item} />
          </li>
        ))}
      </ul>
    </div>
  );
}
