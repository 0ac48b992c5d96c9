import { useState } from 'preact/hooks';
import type { AttributeChange, ShownValue } from '../../src/model/changes.ts';
import { Diff } from './diff.tsx';
import { Value } from './value.tsx';
import { elementWords, forcesWords, noteWords } from './wording.ts';

const Side = ({ side, value }: { side: 'before' | 'after'; value?: ShownValue }) => (
  <td class={value ? side : 'absent'}>{value ? <Value value={value} /> : <span class="unseen">not set</span>}</td>
);

/** The rows of one attribute. A diff stands in for the two values until they are asked for. */
export function Attribute({ path, before, after, forces, element, diff, notes = [] }: AttributeChange) {
  const [withValues, setWithValues] = useState(false);
  const values = (
    <>
      <Side side="before" value={before} />
      <Side side="after" value={after} />
    </>
  );
  return (
    <>
      <tr>
        <th scope="row" rowSpan={diff && withValues ? 2 : undefined}>
          <code>{path || 'value'}</code> {forces && <span class="badge is-replace">{forcesWords}</span>}
          {element && <span class="aside">{elementWords[element]}</span>}
          {notes.length > 0 && <span class="aside notes">{notes.map((note) => noteWords[note]).join(' ')}</span>}
        </th>
        {diff ? (
          <td class="compared" colSpan={2}>
            <Diff lines={diff} />
            <button type="button" class="more" aria-expanded={withValues} onClick={() => setWithValues(!withValues)}>
              {withValues ? 'Hide before and after' : 'Show before and after'}
            </button>
          </td>
        ) : (
          values
        )}
      </tr>
      {diff && withValues && <tr>{values}</tr>}
    </>
  );
}
