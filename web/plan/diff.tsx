import { useState } from 'preact/hooks';
import type { DiffLine, LinePart } from '../../src/model/changes.ts';
import { counted } from '../lib/format.ts';
import { RawTextLink } from './value.tsx';
import { omittedCharacters, omittedLines, visible } from './wording.ts';

/** A longer diff shows the rest on request, so that a page of them stays quick. */
const firstLines = 200;

const signs = { same: ' ', removed: '−', added: '+' };

function Part({ part }: { part: LinePart }) {
  if ('omitted' in part)
    return <span class={`gap${part.changed ? ' cut' : ''}`}>{omittedCharacters(part.omitted, part.changed)}</span>;
  const text = visible(part.text, part.changed);
  return part.changed ? <mark>{text}</mark> : text;
}

function Line({ line }: { line: DiffLine }) {
  if ('omitted' in line)
    return <div class={`skipped${line.kind === 'same' ? '' : ' cut'}`}>{omittedLines(line.kind, line.omitted)}</div>;
  return (
    <div class={`diff-line ${line.kind}`}>
      <span class="number">{line.line}</span>
      <span class="sign" aria-hidden="true">
        {signs[line.kind]}
      </span>
      {line.kind !== 'same' && <span class="unseen">{line.kind}</span>}
      <code>
        {line.parts.map((part, index) => (
          <Part key={index} part={part} />
        ))}
      </code>
      {line.at && <span class="at">{line.at}</span>}
    </div>
  );
}

const isCut = (line: DiffLine) =>
  'omitted' in line ? line.kind !== 'same' : line.parts.some((part) => 'omitted' in part && part.changed);

export function Diff({ lines }: { lines: DiffLine[] }) {
  const [whole, setWhole] = useState(false);
  const shown = whole ? lines : lines.slice(0, firstLines);
  return (
    <>
      <div class="diff">
        {shown.map((line, index) => (
          <Line key={index} line={line} />
        ))}
      </div>
      {shown.length < lines.length && (
        <button type="button" class="more" onClick={() => setWhole(true)}>
          Show {counted(lines.length - shown.length, 'more line')}
        </button>
      )}
      {lines.some(isCut) && (
        <p class="aside cut">
          This change is too long to show whole. The <RawTextLink /> has all of it.
        </p>
      )}
    </>
  );
}
