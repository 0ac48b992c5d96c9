import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Fault, LaneSpec } from './schedule.ts';

export type Rule = 'unapproved' | 'created-twice' | 'untracked' | 'not-held' | 'not-converged' | 'fault-did-not-land';

/** What happened in a lane: as a file to read, and as counts. */
export function createJournal(lane: LaneSpec, dir: string) {
  const file = join(dir, 'journal.log');
  const lines: string[] = [];
  const landed: Fault[] = [];
  const interventions: string[] = [];
  /** Each time that an object stood still until the operator asked for a reconcile. */
  const stuck: { reason: string; evidence: string }[] = [];
  const violations: { rule: Rule; message: string; before: string[] }[] = [];
  /** Rounds that converged, faults that missed and were tried again, and what the checker saw. */
  const counts = { rounds: 0, missed: 0, writes: 0, approvals: 0, audits: 0 };

  function note(text: string): void {
    const line = `${new Date().toISOString().slice(11, 23)} ${text.replaceAll(/\s*\n\s*/g, ' | ')}`;
    lines.push(line);
    appendFileSync(file, `${line}\n`);
  }
  function intervene(what: string): void {
    interventions.push(what);
    note(`operator: ${what}`);
  }
  function violate(rule: Rule, message: string): void {
    violations.push({ rule, message, before: lines.slice(-30) });
    note(`VIOLATION ${rule}: ${message}`);
  }
  return { lane, file, landed, interventions, stuck, violations, counts, note, intervene, violate };
}

export type Journal = ReturnType<typeof createJournal>;
