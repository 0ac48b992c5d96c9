import { failedHooksOf } from '../../../client/checks.ts';
import type { Client, Details, Resource } from '../../../client/client.ts';
import { inParallel } from '../../../client/in-parallel.ts';
import { optionalTimestamp } from '../../../support/time.ts';
import type { Checks } from '../schemas.ts';
import { type Scope, within } from './scope.ts';

const failedHealth = ({ status }: Resource) =>
  status?.conditions?.find(({ type, status }) => type === 'HealthCheck' && status === 'False');

/** Status tells which ledgers are worth reading. A hook that failed after an apply is among its warnings. */
function mayHaveAny(resource: Resource): boolean {
  const { failedChecks, guardrails, warnings, reportedRun } = resource.status ?? {};
  return Boolean(failedChecks || guardrails || warnings || reportedRun || failedHealth(resource));
}

export function checksOf(details: Details): Checks {
  const { ledger, resource } = details;
  return {
    failedChecks: ledger.failing?.checks ?? [],
    failingSince: optionalTimestamp(ledger.failing?.since),
    failedHooks: failedHooksOf(details),
    unhealthy: failedHealth(resource)?.message,
    reportedRun: resource.status?.reportedRun,
  };
}

/** The objects with something that fails, or with a hook's report. */
export async function listChecks(client: Client, scope: Scope) {
  const candidates = (await within(client, scope).list()).filter(mayHaveAny);
  const all = await inParallel(candidates, async ({ metadata: { namespace, name } }) => {
    const details = await client.get({ namespace, name });
    return details ? [{ namespace, name, ...checksOf(details) }] : [];
  });
  const items = all
    .flat()
    .filter((each) => each.failedChecks.length || each.failedHooks.length || each.unhealthy || each.reportedRun);
  return { items, withheld: scope.withheld };
}
