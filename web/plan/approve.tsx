import { useState } from 'preact/hooks';
import type { Plan } from '../../src/server/api/schemas.ts';
import { ActionBadge, Counts } from '../components/badges.tsx';
import { Confirm } from '../components/confirm.tsx';
import { counted, number } from '../lib/format.ts';

const listed = 10;

function Losses({ plan: { counts, changes = [] } }: { plan: Plan }) {
  const total = (counts.delete ?? 0) + (counts.replace ?? 0);
  if (!total) return <p>It destroys nothing.</p>;
  const some = ['delete', 'replace']
    .flatMap((each) => changes.filter(({ action }) => action === each))
    .slice(0, listed);
  return (
    <div class="losses stack tight">
      <strong>It destroys or replaces {counted(total, 'resource')}.</strong>
      <ul class="stack tight">
        {some.map(({ address, action }, index) => (
          <li key={index} class="line">
            <ActionBadge action={action} /> <code>{address}</code>
          </li>
        ))}
      </ul>
      {some.length > 0 && total > some.length && <p>And {number(total - some.length)} more.</p>}
    </div>
  );
}

export function Approve({ plan, name, onApprove }: { plan: Plan; name: string; onApprove(): void }) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button type="button" class="button primary" onClick={() => setAsking(true)}>
        Approve…
      </button>
      {asking && (
        <Confirm
          title={`Approve this plan for ${name}?`}
          action="Approve this plan"
          dangerous={Boolean(plan.counts.delete || plan.counts.replace)}
          onConfirm={onApprove}
          onClose={() => setAsking(false)}
        >
          <p>
            <code class="plan-id">{plan.id}</code>
            <br />
            <Counts counts={plan.counts} />
          </p>
          <Losses plan={plan} />
          <p class="muted">The approval holds for this ID only. If the plan has changed, it is refused.</p>
        </Confirm>
      )}
    </>
  );
}
