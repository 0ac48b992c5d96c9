// A file for a program's output, and the means to read its lines as they come.

import { openSync, readFileSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { openNameless } from '../../support/large/bytes.ts';
import { endOfOutput } from '../formats/journal.ts';
import { documentLimit } from './document.ts';

export interface Spool {
  /** Its owner closes it. */
  fd: number;
  drain(): void;
  /** Reads the rest, once the program has ended. */
  finish(): void;
}

export function spool(dir: string, onLine: (line: string) => void, keptAs?: string): Spool {
  const fd = keptAs ? openSync(keptAs, 'r+') : openNameless(dir);
  const buffer = Buffer.allocUnsafe(1 << 16);
  const decoder = new StringDecoder();
  // A kept file is written from the end of its output, over the room that it has. Only a read can move there.
  let position = keptAs ? readSync(fd, Buffer.alloc(endOfOutput(readFileSync(keptAs)))) : 0;
  let partial = '';

  function drain() {
    for (let size = 1; size > 0; position += size) {
      size = readSync(fd, buffer, 0, buffer.length, position);
      if (keptAs) size = endOfOutput(buffer.subarray(0, size));
      const lines = decoder.write(buffer.subarray(0, size)).split('\n');
      // The part of a line past the limit is dropped, since the document is refused anyway.
      lines[0] = partial.length > documentLimit ? partial : partial + lines[0];
      partial = lines.pop() ?? '';
      for (const line of lines) onLine(line);
    }
  }

  function finish() {
    drain();
    if (partial) onLine(partial);
  }

  return { fd, drain, finish };
}
