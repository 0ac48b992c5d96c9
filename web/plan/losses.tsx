import type { ListedChange } from '../../src/model/records/plan.ts';
import { destroysImport, importWarning, lossesIn, unusualSteps } from '../../src/plan/describe.ts';
import type { Plan } from '../../src/server/api/schemas.ts';
import { ActionBadge } from '../components/badges.tsx';
import { counted, number } from '../lib/format.ts';

const listed = 10;

interface Props {
  counts: Plan['counts'];
  /** `owner`: its object, where there are several. */
  changes: (ListedChange & { owner?: string })[];
  /** Some changes are not known yet. */
  uncertain?: boolean;
}

/** What an approver must not overlook. */
export function Losses({ counts, changes, uncertain }: Props) {
  const total = lossesIn(counts);
  const some = ['delete', 'replace']
    .flatMap((each) => changes.filter(({ action }) => action === each))
    .slice(0, listed);
  return (
    <>
      {total ? (
        <div class="losses stack tight">
          <strong>It destroys or replaces {counted(total, 'resource')}.</strong>
          <ul class="stack tight">
            {some.map((change, index) => (
              <li key={index} class="line">
                <ActionBadge action={change.action} deposed={change.deposed} /> <code>{change.address}</code>{' '}
                {change.owner && <span>of {change.owner}</span>}
                <span class="muted">{change.deposed ? `deposed object ${change.deposed}` : unusualSteps(change)}</span>
                {destroysImport(change) && <strong class="change-warning">Warning: {importWarning}</strong>}
              </li>
            ))}
          </ul>
          {some.length > 0 && total > some.length && <p>And {number(total - some.length)} more.</p>}
        </div>
      ) : (
        <p>
          {uncertain ? 'As far as it is known, it' : 'It'} destroys nothing{counts.invoke ? ' by itself' : ''}.
        </p>
      )}
      {!!counts.invoke && <p>It invokes {counted(counts.invoke, 'action')}, whose effect a plan does not show.</p>}
    </>
  );
}
