import { posix } from 'node:path';

export interface Diagnostic {
  summary: string;
  detail: string;
  /** Relative to the module's folder. */
  file?: string;
  line?: number;
  /** The resource that it concerns. */
  address?: string;
}

/** The errors in what an engine printed with `-no-color`. */
export function parseDiagnostics(text: string): Diagnostic[] {
  const blocks = text.split(/^(?=(?:Error|Warning): )/m).filter((block) => block.startsWith('Error: '));
  const parsed = blocks.map((block): Diagnostic => {
    const [first = '', ...rest] = block.split(/\n\s*\n/);
    const place = /^ {2}on (.+?) line (\d+)/m.exec(block);
    const paragraphs = rest.filter((paragraph) => !/^ {2}(with|on) /.test(paragraph));
    return {
      summary: oneLine(first.slice('Error: '.length)),
      detail: paragraphs.map(oneLine).filter(Boolean).join(' '),
      file: place?.[1],
      line: place ? Number(place[2]) : undefined,
      address: /^ {2}with (.+),$/m.exec(block)?.[1],
    };
  });
  // `init` opens with a general remark, styled as an error, before the real ones.
  const specific = parsed.filter(({ summary }) => !/encountered problems during initiali/.test(summary));
  return specific.length ? specific : parsed;
}

const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

const shown = 5;

/** One line for each error, with its file relative to the source's root. */
export function formatDiagnostics(diagnostics: Diagnostic[], moduleDir: string): string {
  const lines = diagnostics.slice(0, shown).map(({ summary, detail, file, line, address }) => {
    const place = file ? `${posix.join(moduleDir, file)}:${line}: ` : '';
    return `${place}${summary}${address ? ` (${address})` : ''}${detail ? `: ${oneLine(detail).slice(0, 2000)}` : ''}`;
  });
  if (diagnostics.length > shown) lines.push(`…and ${diagnostics.length - shown} more errors.`);
  return lines.join('\n');
}

/** An engine command that did not succeed. Its text is as the engine wrote it, and may hold secrets. */
export class EngineError extends Error {
  constructor(
    readonly command: 'init' | 'workspace' | 'plan' | 'show' | 'apply' | 'state',
    readonly diagnostics: Diagnostic[],
    /** It ended by itself, and said why. */
    readonly explained = true,
    /** Set if it ended without reporting an error. */
    readonly silentExitCode?: number | null,
  ) {
    super(`${command} failed`);
  }

  says(pattern: RegExp): boolean {
    return this.diagnostics.some(({ summary, detail }) => pattern.test(oneLine(`${summary} ${detail}`)));
  }

  /** Set when somebody else holds the state's lock. */
  get lock(): Lock | undefined {
    const refusal = this.diagnostics.find(({ summary, detail }) =>
      /acquiring the state lock|failed to lock/i.test(summary + detail),
    );
    const text = oneLine(`${refusal?.summary} ${refusal?.detail}`);
    // A backend that is down gives the same summary.
    if (!refusal || !/Lock Info:|already locked/i.test(text)) return undefined;
    const info = text.slice(Math.max(text.indexOf('Lock Info:'), 0));
    const field = (name: string) => new RegExp(` ${name}: (?![A-Z][a-z]+:)(\\S+)`).exec(info)?.[1];
    const [, day, time, zone] = / Created: (\S+) (\S+) ([+-]\d{4})/.exec(info) ?? [];
    return {
      id: field('ID'),
      who: field('Who'),
      operation: field('Operation')?.replace('OperationType', '').toLowerCase(),
      createdAt: Math.max(Date.parse(`${day}T${time}${zone}`), 0) || undefined,
      anonymous: /workspace (is )?already locked|Cannot lock workspace|Already locked for workspace/i.test(text),
    };
  }
}

/** A driver has found that the plan must not be applied, and has changed nothing. */
export class StalePlan extends EngineError {
  constructor(detail: string) {
    super('apply', [{ summary: 'Saved plan is stale', detail }]);
  }
}

/** Terragrunt has failed before it started the engine, so no resource has been touched. */
export class NotStarted extends EngineError {}

export interface Lock {
  id?: string;
  /** `user@host`. */
  who?: string;
  operation?: string;
  createdAt?: number;
  /** The backend does not keep who holds it. */
  anonymous?: boolean;
}

export function engineError(
  command: EngineError['command'],
  { code, stderr }: { code: number | null; stderr: string },
  reported: Diagnostic[] = [],
): EngineError {
  const diagnostics = [...reported, ...parseDiagnostics(stderr)];
  const summary = code === null ? `The engine was killed during ${command}` : `${command} ended with exit code ${code}`;
  if (diagnostics.length) return new EngineError(command, diagnostics, code === 1);
  return new EngineError(command, [{ summary, detail: stderr }], false, code);
}
