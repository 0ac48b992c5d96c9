// What a controller last saw around an object. With it, any process can work out the object's status from the records,
// which a runner may have added to since.

import { keyOf, type ObjectName, type Terraform } from '../../model/objects.ts';
import type { BlobRef } from '../../model/records/blobs.ts';
import type { Ledger } from '../../model/records/ledger.ts';
import { pendingRun } from '../../model/records/ledger.ts';
import type { SharedResources } from '../../model/records/resources.ts';
import type { Run } from '../../model/records/run.ts';
import type { Status } from '../../model/status.ts';
import { mayApply, stateInUse } from '../../plan/conflicts/peers.ts';
import { sharedState } from '../../plan/conflicts/shared-state.ts';
import { continuous, type Facts, type Observation } from '../../plan/facts.ts';
import { record, withResult } from '../../plan/ledger/record.ts';
import { mayShare, sharedResources, sharingHold } from '../../plan/ownership/shared.ts';
import { statusOf } from '../../plan/status/status.ts';
import { hasBlob, readBlob } from './blobs.ts';
import type { Database } from './database.ts';
import { inspectJob } from './jobs.ts';
import { readTerraform } from './objects.ts';
import { overlapping, peersOn } from './peers.ts';
import { readStored } from './records.ts';

interface View extends Observation {
  status: Status;
  /** The outputs that the observation is about. */
  outputsHash?: string;
}

const readBody = (db: Database, name: ObjectName) =>
  db.get<{ body: string }>('SELECT body FROM views WHERE key = ?', keyOf(name))?.body;

export const readView = (db: Database, name: ObjectName): View | undefined =>
  JSON.parse(readBody(db, name) ?? 'null') ?? undefined;

export function writeView(
  db: Database,
  { object, ledger, inputs, dependencies, dependants, downstream, outputs, closed, previewProblem }: Facts,
  status: Status,
): boolean {
  const view: View = {
    inputs,
    dependencies,
    dependants,
    downstream,
    outputs,
    closed,
    previewProblem,
    status,
    outputsHash: ledger.outputs?.blob.hash,
  };
  const body = JSON.stringify(view);
  if (body === readBody(db, object)) return false;
  // A commit changes the view of every object on its source.
  return db.runUnsynced('INSERT OR REPLACE INTO views VALUES (?, ?)', keyOf(object), body) > 0;
}

const unobserved: Observation = {
  inputs: { state: 'fetching' },
  dependencies: { busy: false },
  outputs: { state: 'unwanted' },
};

/** Another command's object may have come to use this one's state, or ceased to, since a controller last looked. */
function withSharedState(db: Database, object: Terraform, ledger: Ledger): Ledger {
  const state = stateInUse(ledger);
  const peers = state ? peersOn(db, object, state).filter((peer) => mayApply(readTerraform(db, peer)?.object)) : [];
  const others = (ledger.conflicts ?? []).filter(({ kind }) => kind !== 'shared-state');
  const conflicts = [...sharedState(object, ledger, peers), ...others];
  return { ...ledger, conflicts: conflicts.length ? conflicts : undefined };
}

/** The same for its resources. It goes by the waiting plan, so the ledger must have the job's result in it. */
function withSharedResources(db: Database, object: Terraform, ledger: Ledger): Ledger {
  const shared = sharedNow(db, object, ledger);
  const others = (ledger.conflicts ?? []).filter(({ kind }) => kind !== 'shared-resource');
  const conflicts = [...others, ...sharingHold(object, ledger, shared)];
  return { ...ledger, shared, conflicts: conflicts.length ? conflicts : undefined };
}

function sharedNow(db: Database, object: Terraform, ledger: Ledger): SharedResources | undefined {
  const read = (name: ObjectName, ref?: BlobRef) => ref && readBlob(db, name, ref);
  const peers = (ledger.index?.identities ? overlapping(db, object) : [])
    .filter((peer) => mayShare(object, ledger, peer, readTerraform(db, peer)?.object))
    .map((peer) => ({ name: peer.name, index: read(peer, peer.ledger.index?.blob) }));
  if (!peers.length) return undefined;
  return sharedResources(
    { index: read(object, ledger.index?.blob), changes: read(object, pendingRun(ledger)?.plan.changes) },
    peers,
  );
}

export function currentView(db: Database, object: Terraform): { facts: Facts; status: Status; retired?: Run } {
  const view = readView(db, object);
  const { ledger, approval, version } = readStored(db, object);
  const plan = pendingRun(ledger)?.plan;
  const job = ledger.claim && inspectJob(db, ledger.claim.id);
  const facts = withResult({
    ...(view ?? unobserved),
    object: { ...object, generation: view?.status.observedGeneration ?? object.generation },
    ledger: withSharedState(db, object, ledger),
    approval,
    job,
    planStored: plan ? hasBlob(db, object, plan.file) : ledger.run?.result === 'applying',
    demand: continuous,
  });
  facts.ledger = withSharedResources(db, object, facts.ledger);
  // A commit between these reads takes the job's row away, which would look like a lost runner.
  if (readStored(db, object).version !== version) return currentView(db, object);

  const unpublished = object.spec.writeOutputsToSecret && facts.ledger.outputs?.blob.hash !== view?.outputsHash;
  if (unpublished) facts.outputs = { state: 'outdated' };
  const retired = ledger.claim && job?.state === 'ended' ? record(ledger, ledger.claim, job.result).retired : undefined;
  return { facts, retired, status: statusOf(facts, Date.now(), view?.status) };
}
