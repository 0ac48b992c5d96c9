import type { Checks, Plan } from '../../src/server/api/schemas.ts';
import { Ago } from '../components/ago.tsx';
import { Card } from '../components/card.tsx';
import { Empty, WhenLoaded } from '../components/states.tsx';
import { Verdicts } from '../components/verdicts.tsx';
import { useLoaded } from '../lib/use-loaded.ts';
import type { Subject } from './subject.ts';

export const hasFailures = ({ failedChecks, failedHooks, unhealthy }: Checks): boolean =>
  Boolean(failedChecks.length || failedHooks.length || unhealthy);

export function Failures({ checks: { failedChecks, failingSince, failedHooks, unhealthy } }: { checks: Checks }) {
  const failing = [
    ...failedChecks,
    ...(unhealthy ? [{ address: 'Health checks', message: unhealthy }] : []),
    ...failedHooks.flatMap(({ name, message, after }) =>
      after === 'apply' ? { address: `${name}, after the apply`, message } : [],
    ),
  ];
  return (
    <>
      {failing.length > 0 && (
        <ul class="verdicts" aria-label="Failing checks">
          {failing.map(({ address, message }) => (
            <li key={address + message}>
              <span class="badge is-failed">Failing</span>
              <span>
                <strong>{address}</strong> {message}
              </span>
            </li>
          ))}
        </ul>
      )}
      {failingSince && (
        <p class="muted">
          {failedChecks.length > 1 ? 'The last of the check blocks' : 'The check block'} began to fail{' '}
          <Ago time={failingSince} />.
        </p>
      )}
      <Verdicts verdicts={failedHooks.filter(({ after }) => after === 'plan')} />
    </>
  );
}

const Reports = ({ subject: { path, version }, run }: { subject: Subject; run: number }) => (
  <WhenLoaded loaded={useLoaded<Plan>(`${path}/runs/${run}/plan`, version)}>
    {({ reports }) => (
      <>
        <p class="muted">
          About the plan of <a href={`${path}/runs/${run}`}>run {run}</a>. Earlier reports are with their plans.
        </p>
        <pre>{reports}</pre>
      </>
    )}
  </WhenLoaded>
);

export function ChecksView({ subject }: { subject: Subject }) {
  const { checks } = subject.overview;
  if (!hasFailures(checks) && !checks.reportedRun)
    return <Empty title="Nothing is failing">Failing checks and hooks, and the reports of hooks, appear here.</Empty>;
  return (
    <>
      <Card title="Checks and hooks">
        {hasFailures(checks) ? <Failures checks={checks} /> : <p class="muted">None is failing.</p>}
      </Card>
      {checks.reportedRun && (
        <Card title="Hook reports">
          <Reports subject={subject} run={checks.reportedRun} />
        </Card>
      )}
    </>
  );
}
