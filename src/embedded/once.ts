// What `run` asks of its controller.
import { keyOf } from '../model/objects.ts';
import { pendingRun } from '../model/records/ledger.ts';
import { destroys, isNew } from '../plan/approval/hold.ts';
import type { ControllerEvent, ControllerOptions } from '../reconcile/controller.ts';

/** A command that is meant to end must do so even if planning itself changes the inputs. */
const plansPerObject = 5;

const exemption =
  'Its first plan destroys or replaces what existing state holds. That does not hold the plan, because this command has created the data folder. If you meant an existing one, give it with --data.';

interface OnceOptions {
  checkDrift: boolean;
  newDataFolder?: boolean;
  planOnly?: boolean;
}

export function onceEach({ checkDrift, newDataFolder, planOnly }: OnceOptions, onNote: (line: string) => void) {
  const jobsAtStart = new Map<string, number>();
  const plans = new Map<string, number>();
  const previews = new Map<string, number>();
  const previewAfter = checkDrift ? Date.now() : 0;
  /**
   * On a new data folder, a first plan that destroys is not held. It goes last instead: only the plans of the other
   * objects show whether one of them uses the same state.
   */
  const turns = new Map<string, 'deferred' | 'due'>();

  const demandFor: ControllerOptions['demandFor'] = (object, ledger) => {
    const key = keyOf(object);
    const after = jobsAtStart.get(key) ?? ledger.jobs;
    jobsAtStart.set(key, after);
    const run = pendingRun(ledger);
    if (newDataFolder && run && isNew(ledger) && destroys(run.plan) && !turns.has(key)) {
      turns.set(key, 'deferred');
      if (object.spec.approvePlan === 'auto' && !run.stamp.destroy) onNote(`warning: ${key}: ${exemption}`);
    }
    return {
      timers: false,
      apply: !planOnly && turns.get(key) !== 'deferred',
      exhausted: (plans.get(key) ?? 0) >= plansPerObject,
      newDataFolder: newDataFolder || undefined,
      retryAfter: after,
      previewAfter: (previews.get(key) ?? 0) < plansPerObject ? previewAfter : undefined,
      checkAfter: checkDrift ? after : undefined,
    };
  };

  return {
    demandFor,
    onEvent(event: ControllerEvent): void {
      const key = keyOf(event.object);
      if (event.type !== 'job-started' || event.claim.kind !== 'plan') return;
      const counts = event.claim.preview ? previews : plans;
      counts.set(key, (counts.get(key) ?? 0) + 1);
    },
    /** Lets the deferred applies go ahead, and returns their objects. */
    releaseDeferred(): string[] {
      const keys = [...turns].flatMap(([key, turn]) => (turn === 'deferred' ? key : []));
      for (const key of keys) turns.set(key, 'due');
      return keys;
    },
  };
}
