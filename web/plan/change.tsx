import { useState } from 'preact/hooks';
import type { ShownChange } from '../../src/model/changes.ts';
import { ActionBadge } from '../components/badges.tsx';
import { counted } from '../lib/format.ts';
import { Attribute } from './attribute.tsx';
import { RawTextLink } from './value.tsx';
import { emptyWords, factsOf } from './wording.ts';

function Attributes({ change }: { change: ShownChange }) {
  const { attributes, omitted } = change;
  if (!attributes.length && !omitted) return <p class="note muted">{emptyWords(change)}</p>;
  return (
    <>
      <table class="attributes">
        <thead>
          <tr>
            <th scope="col">Attribute</th>
            <th scope="col">Before</th>
            <th scope="col">After</th>
          </tr>
        </thead>
        <tbody>
          {attributes.map((attribute, index) => (
            <Attribute key={index} {...attribute} />
          ))}
        </tbody>
      </table>
      {!!omitted && (
        <p class="note muted">
          The <RawTextLink /> has {counted(omitted, 'more attribute')}.
        </p>
      )}
    </>
  );
}

const ChangeWarning = ({ change: { warning } }: { change: ShownChange }) =>
  warning ? <strong class="change-warning">Warning: {warning}</strong> : null;

export function Change({ change, startOpen }: { change: ShownChange; startOpen: boolean }) {
  const [open, setOpen] = useState(startOpen);
  return (
    <details class="change" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <ActionBadge action={change.action} deposed={change.deposed} /> <code class="address">{change.address}</code>{' '}
        {factsOf(change).map(({ words, code }) => (
          <span key={words} class="because muted">
            {words} {code && <code>{code}</code>}{' '}
          </span>
        ))}
        <ChangeWarning change={change} />
      </summary>
      {open && <Attributes change={change} />}
    </details>
  );
}
