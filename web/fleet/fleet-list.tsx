import { useRef } from 'preact/hooks';
import { keyOf, nameFromKey } from '../../src/model/objects.ts';
import { Ago } from '../components/ago.tsx';
import { StandingBadge } from '../components/badges.tsx';
import { blockersOf, fleetStore, type Member } from '../lib/fleet.ts';
import { counted, shortRevision } from '../lib/format.ts';
import { pathOf } from '../lib/router.ts';
import { standingWords } from '../lib/standing.ts';
import { type Heading, type Row, tallyOf } from './grouping.ts';
import { useWindow } from './use-window.ts';

/** What stands in an object's row beside its name. */
export const messageOf = ({ unwatched, reason, standing, message }: Member): string =>
  unwatched && reason !== 'ManifestMissing'
    ? `No controller runs it. When one last did, it was ${standingWords[standing].toLowerCase()}: ${shortRevision(message)}`
    : shortRevision(message);

/** Where to go next for it. */
function stepOf(item: Member): { word: string; label: string; href: string } | undefined {
  const [key, path] = [keyOf(item), pathOf(item)];
  const fleet = fleetStore.get();
  const blocker = blockersOf(item, fleet).find((other) => fleet?.has(other));
  if (item.reason === 'ManifestMissing') return { word: 'Clear…', label: `Clear ${key}`, href: path };
  if (item.standing === 'lost') return { word: 'Recover', label: `Recover ${key}`, href: `${path}/recovery` };
  if (blocker && !item.waitsForApproval)
    return { word: 'Blocker', label: `Blocker of ${key}: ${blocker}`, href: pathOf(nameFromKey(blocker)) };
  if (!item.planId || item.standing === 'working') return undefined;
  return { word: 'Review', label: `Review the plan of ${key}`, href: `${path}/plan` };
}

function ObjectRow({ item, shortName }: { item: Member; shortName?: string }) {
  const { namespace, name, message, revision, since } = item;
  const step = stepOf(item);
  return (
    <>
      <StandingBadge item={item} />
      <a class="name" href={pathOf(item)} title={keyOf(item)}>
        <strong aria-hidden={shortName !== name}>{shortName}</strong>
        {shortName !== name && <span class="unseen">{name}</span>} <span class="muted">{namespace}</span>
      </a>
      <span class="message muted" title={message}>
        {messageOf(item)}
      </span>
      <code class="revision muted">{shortRevision(revision ?? '')}</code>
      <span class="since muted">{since && <Ago time={since} />}</span>
      {step && (
        <a class="review button" href={step.href} aria-label={step.label}>
          {step.word}
        </a>
      )}
    </>
  );
}

function HeadingRow({ group, members }: Heading) {
  return (
    <>
      <h2>{group}</h2>
      <span class="muted">
        {counted(members.length, 'object')}:{' '}
        {tallyOf(members)
          .map(({ word }) => word)
          .join(', ')}
      </span>
    </>
  );
}

export function FleetList({ rows, shortNames }: { rows: Row[]; shortNames: Map<string, string> }) {
  const list = useRef<HTMLUListElement>(null);
  const { first, last } = useWindow(list, rows.length);
  return (
    <div class="panel">
      <ul class="fleet" aria-label="Objects" ref={list} style={{ '--rows': rows.length, '--above': first }}>
        {rows.slice(first, last).map((row, index) => (
          <li
            key={'group' in row ? `group ${row.group}` : keyOf(row)}
            class={'group' in row ? 'group' : undefined}
            aria-setsize={rows.length}
            aria-posinset={first + index + 1}
          >
            {'group' in row ? <HeadingRow {...row} /> : <ObjectRow item={row} shortName={shortNames.get(row.name)} />}
          </li>
        ))}
      </ul>
    </div>
  );
}
