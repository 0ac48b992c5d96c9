import { lossesIn } from '../../src/plan/describe.ts';
import type { Plan } from '../../src/server/api/schemas.ts';
import { Ask } from '../components/ask.tsx';
import { Counts } from '../components/badges.tsx';
import { Notices } from '../components/verdicts.tsx';
import { Losses } from './losses.tsx';

interface Props {
  plan: Plan;
  name: string;
  holds: string[];
  onApprove(): void;
}

export const Approve = ({ plan, name, holds, onApprove }: Props) => (
  <Ask
    primary
    label="Approve…"
    title={`Approve this plan for ${name}?`}
    action="Approve this plan"
    dangerous={lossesIn(plan.counts) > 0}
    onConfirm={onApprove}
  >
    <p>
      <code class="plan-id">{plan.id}</code>
      <br />
      <Counts counts={plan.counts} />
    </p>
    <Losses counts={plan.counts} changes={plan.changes ?? []} />
    <Notices holds={holds} />
    <p class="muted">The approval holds for this ID only. If the plan has changed, it is refused.</p>
  </Ask>
);
