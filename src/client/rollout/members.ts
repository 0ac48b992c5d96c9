// The objects that a rollout is about: those whose plans wait, and all that wait for them.

import { keyOf, type Terraform } from '../../model/objects.ts';
import { proposedIn } from '../../model/sets.ts';
import { dependenciesOf } from '../../model/spec.ts';
import { readyOf, type Status } from '../../model/status.ts';
import { dependantsAmong } from '../../plan/downstream/order.ts';
import { basisOf, markOf } from '../../plan/downstream/preview.ts';
import { classify, isFailure } from '../../plan/status/classify.ts';
import type { Resource } from '../client.ts';

export interface Member extends Pick<Terraform, 'namespace' | 'name' | 'spec' | 'annotations'> {
  status?: Status;
  /** `behind`: its status is not yet about what waits now. `stuck`: it has a fault of its own. */
  role: 'plan' | 'preview' | 'unaffected' | 'behind' | 'stuck';
}

type Listed = Omit<Member, 'role'>;

const hasPlan = ({ status }: Listed) =>
  status?.plan?.pending !== undefined &&
  !status.plan.isBlocked &&
  !status.preview &&
  !['DependencyNotReady', 'Progressing'].includes(readyOf(status)?.reason ?? '');

export function membersAmong(resources: Resource[]): Member[] {
  const all = resources.map(({ metadata, spec, status }): Listed => ({ ...metadata, spec, status }));
  const byKey = new Map(all.map((object) => [keyOf(object), object]));
  const dependants = dependantsAmong(all.filter((object) => !proposedIn(object)));
  const roots = new Set(all.filter(hasPlan));
  // A set's iterator also visits what is added on the way, each once.
  const members = new Set(roots);
  for (const object of members) {
    for (const dependant of dependants.get(keyOf(object)) ?? []) {
      // In a teardown a dependant does not wait. It has a plan of its own, or is done.
      const goesFirst = dependant.spec.destroy && object.status?.plan?.isDestroyPlan && !dependant.status?.preview;
      if (!goesFirst || classify(dependant) === 'working') members.add(dependant);
    }
  }

  function roleOf(object: Listed): Member['role'] {
    if (roots.has(object)) return 'plan';
    const { preview } = object.status ?? {};
    if (!preview) return isFailure(classify({ ...object, spec: {} })) ? 'stuck' : 'behind';
    const above = dependenciesOf(object).map((name) => byKey.get(keyOf(name)));
    // A dependency that this user may not see cannot be checked.
    const isCurrent = above.includes(undefined) || preview.basis === basisOf(above.map((each) => markOf(each?.status)));
    if (!isCurrent || preview.state === 'planning') return 'behind';
    return preview.state === 'unaffected' ? 'unaffected' : 'preview';
  }

  const roles = new Map([...members].map((object) => [object, roleOf(object)]));
  // What follows from one that has not caught up has not caught up either.
  const behind = new Set([...members].filter((object) => roles.get(object) === 'behind'));
  for (const object of behind)
    for (const next of dependants.get(keyOf(object)) ?? []) if (members.has(next) && !roots.has(next)) behind.add(next);
  return [...roles].map(([object, role]) => ({ ...object, role: behind.has(object) ? 'behind' : role }));
}
