// `run --plan-store`: a folder that carries waiting plans from one CI job to the next.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { keyOf, type ObjectName, type Terraform } from '../../model/objects.ts';
import { Failure } from '../../model/problem.ts';
import { type Ledger, pendingRun } from '../../model/records/ledger.ts';
import { type StoredPlan, storedPlanEnding } from '../../model/records/stored-plan.ts';
import { fromStore, spent, toStore } from '../../plan/ledger/stored-plan.ts';
import { isOwnPlanId, samePlan } from '../../plan/plan-id.ts';
import type { Home } from '../../reconcile/ports.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import { timestamp } from '../../support/time.ts';
import type { Database } from '../store/database.ts';
import { readStored, storedRuns } from '../store/records.ts';
import { pack, recordIn, unpack } from './contents.ts';
import { type Contents, decrypt, encrypt } from './file.ts';

/** Fails before any work is done. The store has to be writable, since a plan is marked as spent before its apply. */
export function checkPlanStore(dir: string): void {
  if (!process.env.NIGARI_PLAN_KEY) {
    const advice = 'Set it to the same secret in every job. To make one: openssl rand -hex 32';
    throw new UserError(`--plan-store encrypts plans under NIGARI_PLAN_KEY, which is not set. ${advice}`);
  }
  try {
    fs.mkdirSync(dir, { recursive: true });
    fs.accessSync(dir, fs.constants.W_OK);
  } catch (error) {
    throw new UserError(`--plan-store needs a folder that it can write: ${messageOf(error)}`);
  }
}

const refusals = {
  'other key':
    'was saved under another NIGARI_PLAN_KEY, or has been altered. Set that key, or remove the file to plan anew',
  newer: 'was saved by a newer nigari, or has been altered. Upgrade this one, or remove the file to plan anew',
};

export function openPlanStore(dir: string, db: Database, home: Home, onNote: (line: string) => void) {
  const { planKey, records, runners, sources } = home;
  const fileOf = ({ namespace, name }: ObjectName) => join(dir, namespace, name + storedPlanEnding);
  /** What each object's file holds. */
  const held = new Map<string, StoredPlan | undefined>();
  const reading = new Map<string, Promise<void>>();
  /** The plans that were taken from the store. */
  const taken = new Map<string, string>();
  const refused = new Map<string, string>();

  async function write(object: ObjectName, record: StoredPlan): Promise<void> {
    const file = fileOf(object);
    const draft = join(dirname(file), `${randomUUID()}${storedPlanEnding}.draft`);
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(draft, encrypt(planKey, object, await pack(db, sources.store, object, record)), { flush: true });
    fs.renameSync(draft, file);
    held.set(keyOf(object), record);
  }

  /** What the file held is unknown, so the next plan gets an ID that no earlier approval names. */
  async function setAside(object: ObjectName, content: Buffer): Promise<Contents> {
    const file = fileOf(object);
    const record: StoredPlan = { format: 1, savedAt: Date.now(), precededBy: sha256(content) };
    fs.writeFileSync(`${file}.altered`, content);
    await write(object, record);
    onNote(
      `warning: ${keyOf(object)}: ${file} has been altered or damaged, so its plan is not applied. A new plan needs a new approval.`,
    );
    return pack(db, sources.store, object, record);
  }

  async function readBack(object: Terraform): Promise<void> {
    const [key, file] = [keyOf(object), fileOf(object)];
    if (!fs.existsSync(file)) {
      held.set(key, undefined);
      if (isOwnPlanId(object.spec.approvePlan ?? '') && !readStored(db, object).version)
        onNote(`${key}: The plan store has no ${file}, so it is planned anew`);
      return;
    }
    const content = fs.readFileSync(file);
    const opened = decrypt(planKey, object, content);
    if (opened === 'other key' || opened === 'newer') return void refused.set(key, `${file} ${refusals[opened]}.`);
    const contents = opened === 'altered' ? await setAside(object, content) : opened;
    const record = recordIn(contents);
    held.set(key, record);

    const { ledger, version } = await records.load(object);
    const next = fromStore(ledger, record, Date.now());
    if (record.spentAt && !record.waiting && samePlan(object.spec.approvePlan ?? '', record.precededBy))
      onNote(
        `${key}: ${record.precededBy} is spent: its apply began at ${timestamp(record.spentAt)}. It is not applied again.`,
      );
    if (!next) return;
    await unpack(db, sources.store, object, contents);
    const id = (await records.commit(object, version, next.ledger, next.retired)) && record.waiting?.run.plan.id;
    if (!id) return;
    taken.set(key, id);
    onNote(`${key}: Read ${id} from the plan store`);
  }

  /** Says why a plan from the store has given way to another. */
  function explainStale(object: ObjectName, ledger: Ledger): void {
    const id = taken.get(keyOf(object));
    const runs = storedRuns(db, object);
    if (!id || runs.find(({ plan }) => plan?.id === id)?.result !== 'superseded') return;
    const why = runs.find(({ replaces }) => replaces?.planId === id)?.replaces?.differences ?? [
      'Nothing is left to change',
    ];
    const whole = ledger.run?.stamp.wholeSource;
    const sentences = [...why, ...(whole ? [`Every file of the source counts as an input, since ${whole}`] : [])];
    onNote(`warning: ${keyOf(object)}: the stored ${id} is stale, and was not applied. ${sentences.join('. ')}.`);
  }

  const withStore: Home = {
    ...home,
    objects: {
      ...home.objects,
      async get(name) {
        const object = await home.objects.get(name);
        if (!object || !home.objects.manages(name)) return object;
        const key = keyOf(name);
        if (!reading.has(key))
          reading.set(
            key,
            readBack(object).catch((error: unknown) => void refused.set(key, `${fileOf(name)}: ${messageOf(error)}`)),
          );
        await reading.get(key);
        const message = refused.get(key);
        return message ? { ...object, problem: { reason: 'ReconciliationFailed', message } } : object;
      },
    },
    runners: {
      ...runners,
      async prepare(object, job) {
        // Before the apply, so that a job which is killed cannot leave a plan that looks unused.
        if (job.kind === 'apply')
          await write(object, spent(job.plan.id, Date.now())).catch((error: unknown) => {
            throw new Failure('ReconciliationFailed', `The plan store cannot be written: ${messageOf(error)}`);
          });
        return runners.prepare(object, job);
      },
    },
  };

  return {
    home: withStore,
    async save(): Promise<void> {
      for (const object of home.objects.list().filter((name) => held.has(keyOf(name)))) {
        const { ledger } = readStored(db, object);
        explainStale(object, ledger);
        const before = held.get(keyOf(object));
        const record = toStore(ledger, before, Date.now());
        // An apply that is still under way stays marked.
        if (ledger.claim?.kind === 'apply' || (!before && !record.waiting)) continue;
        const isSame =
          before?.precededBy === record.precededBy &&
          before.waiting?.run.plan.file.hash === record.waiting?.run.plan.file.hash;
        if (isSame) continue;
        await write(object, record);
        if (record.waiting) onNote(`${keyOf(object)}: Saved ${pendingRun(ledger)?.plan.id} in ${fileOf(object)}`);
      }
    },
  };
}
