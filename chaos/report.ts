import { cpus } from 'node:os';
import { table } from '../src/cli/output/print.ts';
import type { Journal } from './journal.ts';
import type { Options } from './options.ts';
import { kinds, rolloutLanes } from './schedule.ts';

export function summarize({ seed, faults, rollouts }: Options, journals: Journal[], seconds: number) {
  const total = (count: keyof Journal['counts']) => journals.reduce((sum, { counts }) => sum + counts[count], 0);
  const interventions: Record<string, number> = {};
  for (const what of journals.flatMap((journal) => journal.interventions).sort())
    interventions[what] = (interventions[what] ?? 0) + 1;
  return {
    seed,
    seconds,
    machine: `${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}`,
    landed: journals.flatMap(({ lane: { home, engine, backend }, landed }) =>
      landed.map(({ kind, phase }) => ({ kind, phase, home, engine, backend })),
    ),
    missed: total('missed'),
    rounds: total('rounds'),
    rollouts: journals.reduce((sum, { lane, counts }) => sum + (rolloutLanes.includes(lane) ? counts.rounds : 0), 0),
    writes: total('writes'),
    approvals: total('approvals'),
    audits: total('audits'),
    interventions,
    stuck: journals.flatMap(({ lane, file, stuck }) =>
      stuck.map((each) => ({ lane: lane.name, ...each, journal: file })),
    ),
    violations: journals.flatMap(({ lane, file, violations }) =>
      violations.map((violation) => ({
        lane: lane.name,
        ...violation,
        journal: file,
        again: `npm run chaos -- --seed ${seed} --faults ${faults} --rollouts ${rollouts} --lane ${lane.name}`,
      })),
    ),
  };
}

export type Summary = ReturnType<typeof summarize>;

function tally(landed: Summary['landed'], columns: string[]): string {
  const row = (name: string, faults: typeof landed) => [
    name,
    ...columns.map((column) => String(faults.filter((fault) => Object.values<string>(fault).includes(column)).length)),
    String(faults.length),
  ];
  const ofKind = (kind: string) => landed.filter((fault) => fault.kind === kind);
  const heading = ['fault', ...columns, 'all'].map((word) => word.toUpperCase());
  return table([heading, ...kinds.map((kind) => row(kind, ofKind(kind))), row('all', landed)]);
}

export function render(summary: Summary): string {
  const { seed, seconds, machine, landed, missed, rounds, writes, approvals, audits, violations } = summary;
  const interventions = Object.entries(summary.interventions).map(([what, times]) => [what, String(times)]);
  return [
    `Seed ${seed}: ${landed.length} faults landed in ${seconds}s (${missed} tries missed). ${machine}.`,
    tally(landed, ['embedded', 'process', 'pod', 'tofu', 'terraform']),
    tally(landed, ['planning', 'approved', 'before-apply', 'create-sent', 'create-done', 'saving', 'at-rest']),
    interventions.length ? table([['INTERVENTION', 'TIMES'], ...interventions]) : 'No interventions.',
    `${rounds} rounds converged, ${summary.rollouts} of them rollouts, with ${writes} writes at the provider, ${approvals} approvals and ${audits} audits of state.`,
    ...summary.stuck.map(
      ({ lane, reason, evidence, journal }) =>
        `STUCK in ${lane} at ${reason}\nEvidence:      ${evidence}\nWhole journal: ${journal}`,
    ),
    ...violations.map(({ lane, rule, message, before, journal, again }) =>
      [
        `VIOLATION in ${lane} (${rule}): ${message}`,
        ...before.map((line) => `  ${line.slice(0, 240)}`),
        `Whole journal: ${journal}`,
        `Run it again:  ${again}`,
      ].join('\n'),
    ),
    `Violations: ${violations.length}.`,
  ].join('\n\n');
}
