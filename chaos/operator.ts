// Does what a person would do on reading the status. It never touches state, locks or things except through nigari.
import { readyOf, type Status } from '../src/model/status.ts';
import { nameIn } from './module.ts';
import type { Rig } from './rig.ts';
import { keepEvidence } from './stuck.ts';

/** How long a trouble that should pass by itself is given, once no fault is in force and no engine runs. */
const patienceMs = { lock: 4000, other: 20_000 };

/** What exists and what state holds. It is audited only if a command then proves that nigari was at rest. */
async function survey({ provider, idsInState, engine }: Rig) {
  const existing = provider.things();
  const inState = await idsInState();
  return inState && !engine() ? { existing, inState } : undefined;
}

async function approve(rig: Rig): Promise<void> {
  const { nigari, checker } = rig;
  const seen = await survey(rig);
  if (!seen) return;
  const shown = await nigari.run('show', 'plan', 'app', '-o', 'json');
  const plan: { id?: string; pending?: boolean; text?: string } = shown.ok ? JSON.parse(shown.stdout) : {};
  if (!plan.id || !plan.pending) return;
  const writes = rig.provider.record.length;
  const settle = checker.approving(plan.id, plan.text ?? '');
  const { ok, all } = await nigari.run('approve', 'app', plan.id);
  // After any other failure the approval may have been stored all the same.
  if (!ok && /stale|no plan waiting/.test(all)) settle('refused');
  if (!ok) return;
  settle('given');
  const now = writes === rig.provider.record.length && (await survey(rig));
  if (now) checker.audit(seen.existing, [...seen.inState, ...now.inState], []);
  await rig.at('approved');
}

async function resolveLost(rig: Rig, lost: string[]): Promise<void> {
  const { nigari, checker, journal } = rig;
  const seen = await survey(rig);
  if (!seen) return;
  const stray = (address: string) =>
    seen.existing.find(({ name, id }) => name === nameIn(address) && !seen.inState.includes(id));
  const absent = lost.filter((address) => !stray(address));
  // One that is to be imported may stay on the list until the import is applied.
  const address = lost.find((each) => !checker.importing.has(stray(each)?.id ?? '')) ?? lost[0] ?? '';
  const thing = absent.length ? undefined : stray(address);
  // Even a command that fails, in the plan that follows, may have noted the import.
  if (thing) checker.importing.add(thing.id);
  const { ok } = await (thing
    ? nigari.run('import', 'app', address, `/things/${thing.id}`)
    : nigari.run('forget', 'app', ...absent));
  journal.intervene(thing ? 'import' : 'forget');
  if (ok) checker.audit(seen.existing, seen.inState, lost);
}

async function restore({ nigari, journal }: Rig, reason: string): Promise<void> {
  journal.intervene(`state restore (${reason})`);
  const { ok, all } = await nigari.run('state', 'restore', 'app', '--force');
  if (ok || !/no snapshot/i.test(all)) return;
  journal.intervene('state accept');
  await nigari.run('state', 'accept', 'app');
}

/** Answers a status that has stood for `idleMs` with nothing going on. Returns whether it tried anything. */
export async function attend(rig: Rig, status: Status, auto: boolean, idleMs: number): Promise<boolean> {
  const { nigari, journal } = rig;
  const { reason, message = '' } = readyOf(status) ?? {};
  const lost = status.lostResources ?? [];
  const type = (command: string, what = command) => {
    journal.intervene(what);
    return nigari.run(command, 'app', '--timeout', '60s');
  };

  if (reason === 'ResourceLost' && lost.length) await resolveLost(rig, lost);
  else if (message.includes('nigari state restore') && idleMs > 0) await restore(rig, `${reason}`);
  else if (reason === 'Cancelled' && idleMs > 0) await type('reconcile', 'reconcile (after cancel)');
  else if (reason === 'LockHeld' && idleMs > patienceMs.lock) await type('force-unlock');
  else if (!auto && status.plan?.pending && /Planned|DriftDetected/.test(reason ?? '')) await approve(rig);
  else if (idleMs < patienceMs.other || reason === 'Progressing') return false;
  // A retry can wait long for a new pod or for the API server. One that never ends keeps its round from converging.
  else if (await rig.home.hasJob().catch(() => true)) return false;
  else {
    await keepEvidence(rig, status);
    await type('reconcile', `reconcile (stuck at ${reason})`);
  }
  return true;
}
