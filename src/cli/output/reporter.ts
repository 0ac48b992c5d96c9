// Tells what `run` and `up` are doing.

import type { Reporter } from '../../embedded/session.ts';
import { readBlob } from '../../embedded/store/blobs.ts';
import type { Database } from '../../embedded/store/database.ts';
import { keepsStateLocally } from '../../engine/cli/backend.ts';
import { type Finding, formatFinding } from '../../manifest/findings.ts';
import type { Backend } from '../../model/job.ts';
import { keyOf, type ObjectName } from '../../model/objects.ts';
import type { Forecast, PreviewPlan } from '../../model/records/previews.ts';
import { readyOf } from '../../model/status.ts';
import { describeCause, describeClaim } from '../../plan/describe.ts';
import type { ControllerEvent } from '../../reconcile/controller.ts';
import { messageOf } from '../../support/errors.ts';
import type { GlobalOptions } from '../options.ts';
import { note, printJsonLine, printPlan } from './print.ts';
import { createProgress } from './progress.ts';
import { reportLines } from './sets.ts';

/** `forever` is for `up`: its lines carry the time, and plans are left to `show plan`. */
export async function createReporter(db: Database, { output }: GlobalOptions, forever: boolean) {
  const clock = () => (forever ? `${new Date().toLocaleTimeString('en-GB')} ` : '');
  const progress = await createProgress((key, line) => `${clock()}${key} | ${line}`);
  const say = (line: string) => progress.above(() => note(clock() + line));
  const lastSaid = new Map<string, string>();
  /** Routine checks under `up` are reported only if they find something. */
  const quiet = new Set<string>();
  /** The objects that this command could not finish with, each with a reason that its status does not show. */
  const unfinished = new Map<string, string>();
  const setLines = new Map<string, string[]>();
  let findings: Finding[] = [];
  let warnedOfState = false;

  function tell(object: ObjectName, message: string, fields: Record<string, unknown>): void {
    const { namespace, name } = object;
    if (forever && output === 'json')
      printJsonLine({ time: new Date().toISOString(), namespace, name, ...fields, message });
    else say(`${keyOf(object)}: ${message}`);
  }

  function onEvent(event: ControllerEvent): void {
    const key = keyOf(event.object);
    switch (event.type) {
      case 'job-started': {
        const { claim, ledger, job } = event;
        if (forever && claim.kind === 'plan' && claim.cause.kind === 'drift') quiet.add(key);
        else tell(event.object, describeClaim(claim, ledger), { event: claim.kind });
        progress.start(key);
        if (keepsStateLocally(job.inputs.backend)) warnOfLocalState(job.inputs.backend);
        return;
      }
      case 'job-ended': {
        const { outcome } = event.result;
        quiet.delete(key);
        progress.end(key);
        if (forever || output === 'json') return;
        if (outcome.type === 'previewed') printPreview(event.object, outcome);
        if (outcome.type !== 'changes') return;
        const text = readBlob(db, event.object, outcome.plan.text);
        if (text) progress.above(() => printPlan(`\nPlan ${outcome.plan.id} for ${key}:\n\n`, text));
        return;
      }
      case 'status': {
        const ready = readyOf(event.status);
        unfinished.delete(key);
        if (event.facts.demand.exhausted && !event.busy && ready?.reason === 'Progressing') {
          const cause = event.facts.ledger.run?.cause;
          const why = `${key}: its inputs keep changing${cause ? ` (${describeCause(cause)})` : ''}. List files that are not inputs in .sourceignore.`;
          unfinished.set(key, why);
          say(`error: ${why}`);
        }
        if (!ready || event.busy || ready.reason === 'Progressing' || lastSaid.get(key) === ready.message) return;
        lastSaid.set(key, ready.message);
        if (forever) tell(event.object, ready.message, { event: 'status', ready: ready.status, reason: ready.reason });
        return;
      }
      case 'error':
        unfinished.set(key, `${key}: ${messageOf(event.error)}`);
        tell(event.object, `error: ${messageOf(event.error)}`, { event: 'error' });
    }
  }

  function printPreview(object: ObjectName, { plan, certainty, reason }: Forecast & { plan?: PreviewPlan }): void {
    const text = plan && readBlob(db, object, plan.text);
    if (text)
      progress.above(() =>
        printPlan(`\nPreview of ${keyOf(object)} (${certainty}):\n\n`, text, reason && `\n${reason}`),
      );
  }

  function warnOfLocalState(backend: Backend): void {
    const onCi = ['CI', 'JENKINS_URL', 'TF_BUILD', 'TEAMCITY_VERSION'].some(
      (name) => !['', 'false', '0'].includes(process.env[name] ?? ''),
    );
    if (!onCi || warnedOfState) return;
    warnedOfState = true;
    const [where, advice] =
      backend.kind === 'local'
        ? [`in ${db.dir}`, 'Keep it between jobs, or give the module a backend.']
        : ['by a "local" backend', 'Make sure that its path outlasts the job, or use another backend.'];
    say(
      `warning: local state is kept ${where} on this CI machine. If that folder is lost, the next run creates everything again. ${advice}`,
    );
  }

  const reporter: Reporter = {
    onEvent,
    onNote: say,
    onLog(object, line) {
      if (!quiet.has(keyOf(object))) progress.step(keyOf(object), line);
    },
    onSetReport(set, report) {
      const lines = reportLines(report);
      const prefix = set.folderName === undefined ? `TerraformSet ${keyOf(set)}: ` : '';
      for (const line of lines) if (!setLines.get(set.uid)?.includes(line)) say(prefix + line);
      setLines.set(set.uid, lines);
    },
    onLoaded(loaded) {
      const known = new Set(findings.map((finding) => formatFinding(finding)));
      findings = loaded.findings;
      for (const finding of findings) {
        if (!known.has(formatFinding(finding))) say(`${finding.severity}: ${formatFinding(finding)}`);
      }
    },
  };
  return { ...reporter, unfinished: () => [...unfinished.values()], findings: () => findings };
}
