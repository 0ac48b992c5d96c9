// The log of a remote plan or apply. It is the engine's text, or its JSON events if the workspace asks for those.

import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import { type Diagnostic, parseDiagnostics } from '../formats/diagnostics.ts';
import { errorIn, parseEvent } from '../formats/journal.ts';
import type { Resource, Service } from './api.ts';
import { type Run, related } from './runs.ts';

/** Without colours, the marks that open and close a log, and the frame that coloured errors have. */
export const plainLine = (line: string) =>
  stripVTControlCharacters(line)
    .replaceAll('\u0002', '')
    .replaceAll('\u0003', '')
    .replace(/^[\u2577\u2502\u2575] ?/, '');

export function errorsIn(lines: string[]): Diagnostic[] {
  const reported = lines.flatMap((line) => errorIn(parseEvent(line)) ?? []);
  return reported.length ? reported : parseDiagnostics(lines.filter((line) => !parseEvent(line)).join('\n'));
}

/** Each `read` passes on the progress since the last. Outputs are left out, as in a local apply. */
export function followLog(service: Service, phase: 'plan' | 'apply', onLine: (line: string) => void) {
  const decoder = new StringDecoder();
  const lines: string[] = [];
  let [offset, partial, progress] = [0, '', true];

  function take(raw: string) {
    const line = plainLine(raw);
    const event = parseEvent(line);
    lines.push(line);
    if (/^(Outputs:|Error: )/.test(line)) progress = false;
    const hidden = event && ['version', 'planned_change', 'outputs', 'diagnostic'].includes(event.type ?? '');
    const shown = event ? event['@message'] : line;
    if (progress && shown && !hidden) onLine(shown);
  }

  return {
    errors: () => errorsIn([...lines, plainLine(partial)]),
    async read(run: Run): Promise<void> {
      const path = `${phase === 'plan' ? 'plans' : 'applies'}/${related(run, phase)}`;
      const { attributes } = await service.get<Resource<{ 'log-read-url'?: string }>>(path);
      if (!attributes['log-read-url']) return;
      const url = new URL(attributes['log-read-url']);
      for (let size = 1; size > 0; offset += size) {
        url.searchParams.set('limit', String(2 ** 16));
        url.searchParams.set('offset', String(offset));
        const chunk = await service.download(url.href);
        size = chunk.length;
        const fresh = (partial + decoder.write(chunk)).split('\n');
        partial = fresh.pop() ?? '';
        fresh.forEach(take);
      }
    },
  };
}
