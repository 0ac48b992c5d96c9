// Carries out decisions. Each is one write, so a kill between any two leaves facts from which work goes on.

import { randomUUID } from 'node:crypto';
import type { Job, JobResult } from '../model/job.ts';
import type { Terraform } from '../model/objects.ts';
import type { Claim, Ledger } from '../model/records/ledger.ts';
import { withApprover } from '../plan/approval/approval.ts';
import type { Action } from '../plan/decide.ts';
import { type JobAction, withClaim, withRefusal } from '../plan/ledger/claim.ts';
import { withHidden } from '../plan/ledger/hidden-outputs.ts';
import { withNotes } from '../plan/ledger/notes.ts';
import { record } from '../plan/ledger/record.ts';
import { withCommand } from '../plan/ledger/state-commands.ts';
import { endedJob } from '../plan/situation.ts';
import { verify } from './checks/verify.ts';
import { withChangedFiles } from './files/changed-files.ts';
import { withWidened } from './files/module-files.ts';
import { cancelJob, noteEndedApply } from './history.ts';
import { jobFor } from './job.ts';
import type { Observed, Observer } from './observe.ts';
import type { Home } from './ports.ts';
import { renameRecords } from './rename.ts';

/** What happened to a job, for logs, events and metrics. */
export type JobEvent =
  | { type: 'job-started'; claim: Claim; ledger: Ledger; job: Job }
  | { type: 'job-ended'; claim: Claim; ledger: Ledger; result: JobResult };

export async function act(
  observer: Observer,
  observed: Observed,
  action: Exclude<Action, { type: 'wait' }>,
): Promise<JobEvent | undefined> {
  const { records, objects } = observer.home;
  const { facts, version, outputs } = observed;
  async function commit(ledger: Ledger): Promise<undefined> {
    await records.commit(facts.object, version, ledger);
  }
  switch (action.type) {
    case 'plan':
    case 'apply':
    case 'preview':
      return startJob(observer, observed, action);
    case 'state':
      // Until the job is claimed, a failure or a kill leads here again.
      if (action.command.type === 'rename') await records.finishRename?.(action.command.from, facts.object);
      return startJob(observer, observed, action);
    case 'command':
      return commit(withCommand(facts, action.open));
    case 'rename':
      await renameRecords(observer.home, observed, action.token, action.from);
      return undefined;
    case 'note':
      return commit(withNotes(facts, Date.now()));
    case 'count':
      return commit(withApprover(facts.ledger, facts.approval, Date.now()));
    case 'hide':
      return commit(withHidden(facts.ledger, facts.sensitiveOutputs));
    case 'cancel':
      await cancelJob(observer.home, observed);
      return undefined;
    case 'record': {
      const ended = endedJob(facts);
      if (!ended) return undefined;
      const { ledger, retired } = record(facts.ledger, ended.claim, ended.result);
      await noteEndedApply(observer.home, facts.object, ended.claim, ledger);
      const committed = await records.commit(facts.object, version, ledger, retired);
      return committed ? { type: 'job-ended', ledger, ...ended } : undefined;
    }
    case 'publish':
      if (outputs?.secret) await objects.writeOutputs(facts.object, outputs.name, outputs.secret);
      else if (outputs) await objects.removeOutputs(facts.object, outputs.name);
      return undefined;
    case 'verify':
      return commit(await verify(records, observed, action.check));
    case 'release':
      await observer.home.lifecycle?.release(facts.object);
      return undefined;
    case 'answer':
      return commit(withRefusal(facts, action.message));
  }
}

async function startJob(observer: Observer, seen: Observed, decided: JobAction): Promise<JobEvent | undefined> {
  const { home } = observer;
  const [observed, action] = withWholeFolder(seen, decided);
  const { facts, version } = observed;
  const named = action.type === 'plan' ? await withChangedFiles(observer, observed, action) : action;
  const ledger = withClaim(facts, named, randomUUID(), Date.now());
  const lacksOutputs =
    (action.type === 'plan' || action.type === 'preview') &&
    !ledger.outputs &&
    (await home.objects.readersOf(facts.object)).length > 0;
  const job = jobFor(home.planKey, observed, ledger.claim, action, lacksOutputs);
  const prepared = await home.runners.prepare(facts.object, job);
  Object.assign(ledger.claim, prepared.forClaim);
  const claimed = await home.records.commit(facts.object, version, ledger).catch((error: unknown) => {
    prepared.release?.();
    throw error;
  });
  if (!claimed) {
    await prepared.discard();
    return undefined;
  }
  await prepared.start();
  return { type: 'job-started', claim: ledger.claim, ledger, job };
}

/** An apply uses the files of its plan, and a preview those of its commit. */
function withWholeFolder(observed: Observed, action: JobAction): [Observed, JobAction] {
  const { inputs } = observed;
  if (!inputs?.widen || (action.type !== 'plan' && action.type !== 'state')) return [observed, action];
  const job = withWidened(inputs.job, inputs.widen());
  return [
    { ...observed, inputs: { ...inputs, job } },
    { ...action, stamp: { ...action.stamp, tree: job.tree } },
  ];
}

/** Changes a ledger beside the controller, whose own commit fails and is repeated if it comes second. */
export async function amend(
  { home }: { home: Home },
  object: Terraform,
  change: (ledger: Ledger) => Ledger,
): Promise<Ledger> {
  for (;;) {
    const { ledger, version } = await home.records.load(object);
    const next = change(ledger);
    if (next === ledger || (await home.records.commit(object, version, next))) return next;
  }
}
