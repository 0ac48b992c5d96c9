// Content that may be too large to hold in memory, and is read in parts.

import { createHash, randomUUID } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A Buffer, or a file that is read as one. */
export interface Bytes {
  readonly length: number;
  subarray(start?: number, end?: number): Buffer;
  toString(): string;
}

/** Content up to this size is simply held. */
export const partBytes = 2 ** 20;

/** The memory of small parts is used again sooner than that of large ones. */
export function* partsOf(bytes: Bytes, size = 2 ** 16): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

/** Where the text first stands at or after `from`, or -1. */
export function indexIn(bytes: Bytes, text: string, from = 0): number {
  const overlap = Buffer.byteLength(text);
  for (let start = from; start < bytes.length; start += partBytes) {
    const at = bytes.subarray(start, start + partBytes + overlap).indexOf(text);
    if (at >= 0) return start + at;
  }
  return -1;
}

export const holdsText = (bytes: Bytes, text: string): boolean => indexIn(bytes, text) >= 0;

export function hashOfParts(parts: Iterable<Buffer>, algorithm = 'sha256'): string {
  const hash = createHash(algorithm);
  for (const part of parts) hash.update(part);
  return hash.digest('hex');
}

function viewOf(length: number, read: (start: number, end: number) => Buffer): Bytes {
  const subarray = (start = 0, end = length) => read(Math.min(start, length), Math.min(end, length));
  return { length, subarray, toString: () => subarray().toString() };
}

/** A range of the content, which is not read. */
export const rangeOf = (bytes: Bytes, from: number, to = bytes.length): Bytes =>
  viewOf(to - from, (start, end) => bytes.subarray(from + start, from + end));

/** One after the other. Neither is read. */
export const joined = (first: Bytes, second: Bytes): Bytes =>
  viewOf(first.length + second.length, (start, end) => {
    const [from, to] = [start, end].map((at) => Math.max(at - first.length, 0));
    return to ? Buffer.concat([first.subarray(start, end), second.subarray(from, to)]) : first.subarray(start, end);
  });

/** A private file that is gone once it is closed, or its process has ended. */
export function openNameless(dir: string): number {
  const path = join(dir, `output-${randomUUID()}`);
  const fd = openSync(path, 'a+', 0o600);
  unlinkSync(path);
  return fd;
}

export function bytesOfFile(fd: number): Bytes {
  return viewOf(fstatSync(fd).size, (start, end) => {
    const part = Buffer.allocUnsafe(end - start);
    return part.subarray(0, readSync(fd, part, 0, part.length, start));
  });
}

export function* partsOfFile(file: string): Generator<Buffer> {
  const fd = openSync(file, 'r');
  try {
    yield* partsOf(bytesOfFile(fd));
  } finally {
    closeSync(fd);
  }
}

export const hashOfFile = (file: string): string => hashOfParts(partsOfFile(file));

/** Takes the file over. A large one stays open, and can be read, until `ended` is aborted. */
export function takeFile(fd: number, ended: AbortSignal | undefined): Bytes {
  const file = bytesOfFile(fd);
  if (file.length <= partBytes || !ended || ended.aborted) {
    const content = file.subarray();
    closeSync(fd);
    return content;
  }
  ended.addEventListener('abort', () => closeSync(fd));
  return viewOf(file.length, (start, end) => {
    // Its descriptor may be that of another file by now.
    ended.throwIfAborted();
    return file.subarray(start, end);
  });
}

/** Gathers texts in a file of that folder. */
export function gather(texts: Iterable<string>, dir: string, ended: AbortSignal): Bytes {
  const fd = openNameless(dir);
  try {
    for (const text of texts) writeFileSync(fd, text);
  } catch (error) {
    closeSync(fd);
    throw error;
  }
  return takeFile(fd, ended);
}

/** A part of a string keeps all of that string in memory, and a copy does not. */
export const ownCopy = (text: string): string => structuredClone(text);
