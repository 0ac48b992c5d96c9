// Makes a plan, and holds it against what is known of the object's state and of its lost resources.

import { removeFromState } from '../../engine/cli/commands.ts';
import { type PlanContent, readPlanJson } from '../../engine/formats/plan-json.ts';
import { Failure } from '../../model/problem.ts';
import type { StateVersion } from '../../model/records/plan.ts';
import { stateChange } from '../../plan/state/state-check.ts';
import { createsOf, type Suspect } from '../changes/suspects.ts';
import { type Context, timed } from '../context.ts';
import { type MadePlan, makePlan } from '../execution.ts';
import { accountFor, lostFailure, raiseDoubt, suspectsOf } from '../recovery/lost.ts';
import { pushRescued } from '../recovery/rescue.ts';
import { hasSnapshot, takeSnapshot } from '../recovery/snapshots.ts';
import { currentState, seen } from '../recovery/state-access.ts';

export interface CheckedPlan extends MadePlan {
  /** Absent if there are no changes. */
  shown?: { json: string; content: PlanContent };
  /** What may go missing if its apply is cut off. */
  creates: Suspect[];
}

export async function checkedPlan(context: Context, mayClear = true): Promise<CheckedPlan> {
  const { job, findings } = context;
  await pushRescued(context);
  const made = await makePlan(context);
  const known = findings.state ?? job.recovery.known;
  findings.state = seen(context, made.state);
  context.strayed = stateChange(known, findings.state, job.object.name);

  const json = made.changes ? await timed(context, 'show', made.json) : undefined;
  const shown = json === undefined ? undefined : { json, content: readPlanJson(json) };
  const creates = shown ? createsOf(shown.content) : [];
  const { missing, imported, blocked } = await accountFor(context, await suspectsOf(context, creates), shown?.content);
  const lost = missing.filter((suspect) => !imported.includes(suspect));
  if (context.strayed) {
    // Other state says nothing about the suspects. A plan with changes waits for a person, who may want exactly it.
    if (lost.length || !shown) throw new Failure('StateChanged', context.strayed);
  } else if (blocked.length && mayClear) {
    context.log(
      `Taking ${blocked.join(', ')} out of state, where it is an object that is gone, in order to import it.`,
    );
    await removeFromState(context.session, blocked);
    return checkedPlan(context, false);
  } else if (job.recovery.doubt) {
    await snapshotAfterCutOff(context, made.state);
    await raiseDoubt(context, missing, [...lost, ...imported]);
    if (lost.length) throw lostFailure(context, lost);
  }
  const lostBefore = imported.map(({ address }) => ({ address, lostBefore: true }));
  return { ...made, shown, creates: [...creates, ...lostBefore] };
}

/** An apply that was cut off has taken no snapshot of the state that it left. */
async function snapshotAfterCutOff(context: Context, state: StateVersion): Promise<void> {
  if (hasSnapshot(context, state)) return;
  await takeSnapshot(context, await currentState(context), 'after an apply that was cut off');
}
