import { createContext } from 'preact';
import { useContext, useMemo, useState } from 'preact/hooks';
import type { ShownValue } from '../../src/model/changes.ts';
import { counted } from '../lib/format.ts';
import { hereWith } from '../lib/router.ts';
import { hiddenWords, readable, visible } from './wording.ts';

const shortLength = 300;

/** The plan's own page, for changes that are shown on another. */
export const PlanPage = createContext<string | undefined>(undefined);

export function RawTextLink() {
  const page = useContext(PlanPage);
  return <a href={page ? `${page}?view=text` : hereWith({ view: 'text' })}>raw text</a>;
}

function Text({ text: json, omitted }: { text: string; omitted?: number }) {
  const [whole, setWhole] = useState(false);
  const { text, isJsonString } = useMemo(() => readable(json), [json]);
  const long = text.length > shortLength;
  // A plan that an earlier release stored may have a cut value without `omitted`.
  const isCut = json.endsWith('…');
  return (
    <>
      {isJsonString && <span class="aside">a string that holds JSON</span>}
      <code class="value">{visible(long && !whole ? `${text.slice(0, shortLength)}…` : text)}</code>
      {long && (
        <button type="button" class="more" onClick={() => setWhole(!whole)}>
          {whole ? 'Show less' : isCut ? 'Show more' : 'Show all'}
        </button>
      )}
      {isCut && (
        <span class="aside cut">
          This value is cut: the <RawTextLink /> has {omitted ? counted(omitted, 'more character') : 'the rest'}.
        </span>
      )}
    </>
  );
}

export const Value = ({ value }: { value: ShownValue }) =>
  'hidden' in value ? (
    <span class={`hidden-value ${value.hidden}`}>{hiddenWords[value.hidden]}</span>
  ) : (
    <Text {...value} />
  );
