// A job's log, and the masking of secrets in all that people can read of the job.
import { type Masks, masksFor, type Redact } from '../../masking/masks.ts';
import type { Job } from '../../model/job.ts';
import type { RunnerHost } from '../host.ts';
import { codeNames } from './code-names.ts';

export interface JobOutput {
  /** Redacts the line first. */
  log(line: string): void;
  /** Masks a log line or a message. */
  redact: Redact;
  /** For the secrets that are known now. */
  masks(): Masks;
  /** For those and some more, which the rest of the job does not mask. */
  masksWith(more: string[]): Masks;
  /** The job's own first, and then those that were added. */
  secrets(): string[];
  addSecrets(secrets: string[]): void;
}

export function createOutput(job: Job, host: RunnerHost, phasesDone: () => number): JobOutput {
  let secrets = [...new Set(job.inputs.secrets)];
  const passing = [...host.secrets, ...(job.inputs.phaseSecrets ?? [])];
  let code: { phase: number; names: Set<string> } | undefined;

  /** The code is read only when a secret may be a name in it, and again after each phase, since `init` adds modules. */
  function isInCode(name: string): boolean {
    if (code?.phase !== phasesDone()) code = { phase: phasesDone(), names: codeNames(job, host.workDir) };
    return code.names.has(name);
  }

  const masksOf = (more: string[]) => masksFor([...secrets, ...passing, ...more], isInCode);
  let masks = masksOf([]);
  const newAmong = (more: string[]) => [...new Set([...secrets, ...more])].slice(secrets.length);
  return {
    log: (line) => host.log(masks.text(line)),
    redact: (text) => masks.text(text),
    masks: () => masks,
    masksWith: (more) => (newAmong(more).length ? masksOf(more) : masks),
    secrets: () => secrets,
    addSecrets(more) {
      const added = newAmong(more);
      secrets = [...secrets, ...added];
      code = undefined;
      if (added.length) masks = masksOf([]);
    },
  };
}
