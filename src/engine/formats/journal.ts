// What an apply's JSON output tells about the resources that it was to create.

import type { Diagnostic } from './diagnostics.ts';

export interface ApplyEvent {
  '@message'?: string;
  type?: string;
  hook?: { resource?: { addr?: string }; action?: string };
  diagnostic?: {
    severity: string;
    summary: string;
    detail?: string;
    address?: string;
    range?: { filename: string; start: { line: number } };
  };
}

export function parseEvent(line: string): ApplyEvent | undefined {
  try {
    return /^\s*\{/.test(line) ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

export function errorIn(event: ApplyEvent | undefined): Diagnostic | undefined {
  if (event?.diagnostic?.severity !== 'error') return undefined;
  const { summary, detail = '', address, range } = event.diagnostic;
  return { summary, detail, address, file: range?.filename, line: range?.start.line };
}

export type CreateProgress = 'started' | 'errored' | 'done';

const blockBytes = 4096;

const progressBy: Record<string, CreateProgress> = {
  apply_start: 'started',
  apply_errored: 'errored',
  apply_complete: 'done',
};

/** Where the output ends in a file whose rest is zero bytes, which are room set aside for more. */
export const endOfOutput = (file: Buffer): number => (file.includes(0) ? file.indexOf(0) : file.length);

/**
 * A full disk refuses a write that needs a new block. That mostly cuts a line in two, which shows, but after a line
 * that ends with its block, whole lines may be missing without a trace.
 */
function mayLackLines(output: Buffer): boolean {
  for (let end = blockBytes; end <= output.length; end += blockBytes) if (output[end - 1] === 0x0a) return true;
  return !output.length;
}

/**
 * How far each create got. The engine writes `apply_start` before it calls the provider, so a create that is not listed
 * never began. Output with a gap, as a full disk leaves, proves nothing and gives nothing.
 */
export function createsIn(file: Buffer): Map<string, CreateProgress> | undefined {
  const output = file.subarray(0, endOfOutput(file));
  const room = file.subarray(output.length);
  // While room is left, no write has needed a new block.
  if (room.length ? !room.equals(Buffer.alloc(room.length)) : mayLackLines(output)) return undefined;
  const lines = output.toString().split('\n');
  if (lines.pop() !== '') return undefined;
  const creates = new Map<string, CreateProgress>();
  for (const line of lines) {
    const event = parseEvent(line);
    if (!event && line.includes('{')) return undefined;
    const { type = '', hook } = event ?? {};
    const [address, progress] = [hook?.resource?.addr, Object.hasOwn(progressBy, type) && progressBy[type]];
    if (address && progress && ['create', 'replace'].includes(hook?.action ?? '')) creates.set(address, progress);
  }
  return creates;
}
