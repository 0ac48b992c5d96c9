import { useCallback, useMemo } from 'preact/hooks';
import type { Plan } from '../../src/server/api/schemas.ts';
import { Paged } from '../components/paged.tsx';
import { WhenLoaded } from '../components/states.tsx';
import { getJson, getText } from '../lib/api.ts';
import { useLoaded } from '../lib/use-loaded.ts';
import { identityOf } from './pinned.ts';

const marks: [RegExp, string][] = [
  [/^\s*(-\/\+|\+\/-) |# forces replacement$/, 'is-replace'],
  [/^\s*\+ /, 'is-create'],
  [/^\s*- /, 'is-delete'],
  [/^\s*~ /, 'is-update'],
  [/^\s*# \S+ |^Plan: /, 'strong'],
];

export function Lines({ text }: { text: string }) {
  const lines = useMemo(() => text.trim().split('\n'), [text]);
  return (
    <Paged items={lines} size={2000}>
      {(page) => (
        <pre class="panel text">
          {page.map((line, index) => (
            <span key={index} class={marks.find(([pattern]) => pattern.test(line))?.[1]}>
              {`${line}\n`}
            </span>
          ))}
        </pre>
      )}
    </Paged>
  );
}

export function RawText({ path, plan }: { path: string; plan: Plan }) {
  const identity = identityOf(plan);
  // The text does not name its plan. It is this plan's if the path still leads to this plan afterwards.
  const load = useCallback(
    async (from: string) => {
      const text = await getText(`${from}/text`);
      if (identityOf(await getJson<Plan>(from)) === identity) return text;
      throw new Error('This plan has been replaced, and the text here would be that of the new one.');
    },
    [identity],
  );
  return <WhenLoaded loaded={useLoaded(path, identity, load)}>{(text) => <Lines text={text} />}</WhenLoaded>;
}
