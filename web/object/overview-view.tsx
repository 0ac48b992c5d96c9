import { keyOf } from '../../src/model/objects.ts';
import { Ago } from '../components/ago.tsx';
import { Counts } from '../components/badges.tsx';
import { Card } from '../components/card.tsx';
import { Command } from '../components/command.tsx';
import { Approvals, Notices, Verdicts } from '../components/verdicts.tsx';
import { shortRevision } from '../lib/format.ts';
import { Blockers } from './blockers.tsx';
import { Facts } from './facts.tsx';
import { Outputs } from './outputs.tsx';
import type { Subject } from './subject.ts';

const Names = ({ names }: { names: string[] }) => (
  <ul class="names">
    {names.map((name) => (
      <li key={name}>
        <code>{name}</code>
      </li>
    ))}
  </ul>
);

const Lines = ({ lines }: { lines: string[] }) => (
  <ul class="rows">
    {lines.map((line) => (
      <li key={line}>{line}</li>
    ))}
  </ul>
);

function Why({ subject: { overview, path, object } }: { subject: Subject }) {
  const { explanation, waitingPlan, running, can, resource } = overview;
  const { lostResources, lock, preview } = resource.status ?? {};
  const needsRecovery =
    lostResources || lock?.pending || ['StateChanged', 'StateNotSaved'].includes(explanation.reason);
  return (
    <Card title="Why it is in this state">
      <p class="lead">{explanation.why}</p>
      <p class="condition">
        <strong>{explanation.reason}</strong>
        {shortRevision(explanation.message)}
      </p>
      <Notices warnings={[...explanation.uncounted, ...explanation.warnings]} />
      <Blockers of={keyOf(object)} />
      {explanation.changed.length > 0 && (
        <>
          <h3>Inputs that changed</h3>
          <Names names={explanation.changed} />
        </>
      )}
      {explanation.superseded && (
        <>
          <h3>
            What differs from <a href={`${path}/runs/${explanation.superseded.run}`}>{explanation.superseded.planId}</a>
            , which was superseded
          </h3>
          <Lines lines={explanation.superseded.differences} />
        </>
      )}
      {explanation.wholeSource && <p>Every file of the source counts as an input, since {explanation.wholeSource}.</p>}
      {can.readPlans && waitingPlan && (
        <p>
          <a class="button primary" href={`${path}/plan`}>
            Review the plan
          </a>
        </p>
      )}
      {needsRecovery && (
        <p>
          <a class="button primary" href={`${path}/recovery`}>
            Recover
          </a>
        </p>
      )}
      {preview?.id && (
        <p>
          Its <a href={`${path}/preview`}>preview</a> shows what follows from the plans of its dependencies. A{' '}
          <a href="/rollouts">rollout</a> approves them together.
        </p>
      )}
      {can.readPlans && running && (
        <p>
          <a href={`${path}/logs`}>Follow the log</a> of the job that started <Ago time={running.startedAt} />.
        </p>
      )}
      {explanation.next.length > 0 && <h3>Next, from a terminal</h3>}
      {explanation.next.map((command) => (
        <Command key={command} text={command} />
      ))}
    </Card>
  );
}

const Previews = ({ subject: { overview, path } }: { subject: Subject }) => (
  <Card title="Pull requests">
    <ul class="rows">
      {overview.previews.map(({ pull, commit, counts, error, certainty = 'exact' }) => (
        <li key={pull}>
          <a href={`${path}/pulls/${pull}`}>Pull request {pull}</a>
          <code class="muted">{commit.slice(0, 10)}</code>
          {error && <span class="badge is-failed">Failed to plan</span>}
          {!error && (counts || certainty === 'exact') && <Counts counts={counts ?? {}} />}
          {certainty !== 'exact' && (
            <span class="badge is-preview">{certainty === 'partial' ? 'Partly known' : 'Deferred'}</span>
          )}
        </li>
      ))}
    </ul>
  </Card>
);

export function OverviewView({ subject }: { subject: Subject }) {
  const { resource, explanation, previews } = subject.overview;
  const lost = resource.status?.lostResources ?? [];
  return (
    <div class="columns">
      <div class="stack wide">
        <Why subject={subject} />
        {explanation.failedChecks.length > 0 && (
          <Card title="Failed checks">
            <Lines lines={explanation.failedChecks.map(({ address, message }) => `${address}: ${message}`)} />
          </Card>
        )}
        {lost.length > 0 && (
          <Card title="Lost resources">
            <p>These may exist although state does not hold them. Import or forget each, and applies go on.</p>
            <Names names={lost} />
          </Card>
        )}
        {(explanation.guardrails.length > 0 || explanation.approvals) && (
          <Card title="Guardrails">
            <Verdicts verdicts={explanation.guardrails} />
            <Approvals approvals={explanation.approvals} />
          </Card>
        )}
        {previews.length > 0 && <Previews subject={subject} />}
      </div>
      <div class="stack wide">
        <Facts resource={resource} />
        <Card title="Outputs">
          <Outputs subject={subject} />
        </Card>
      </div>
    </div>
  );
}
