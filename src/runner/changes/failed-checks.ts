// The module's `check` blocks that fail. The engine only warns of them.
import { mentionsCheck } from '../../engine/formats/checks.ts';
import { readPlanJson } from '../../engine/formats/plan-json.ts';
import { redactAddress } from '../../masking/masks.ts';
import type { FailedCheck } from '../../model/status.ts';
import type { EngineServices, Services } from '../services.ts';
import type { ReadPlan } from '../steps.ts';

/** They are part of status, which has to fit in one Kubernetes object. */
const limits = { count: 20, length: 500 };

/** Redacts and shortens them, and logs them all. */
export function publishChecks({ host, output }: Services, failed: FailedCheck[]): FailedCheck[] {
  const shown = failed
    .map(({ address, message }) => ({
      address: redactAddress(address, output.redact).slice(0, limits.length),
      message: output.redact(message).slice(0, limits.length),
    }))
    .sort((a, b) => a.address.localeCompare(b.address));
  for (const { address, message } of shown) host.log(`Warning: ${address} fails: ${message}`);
  if (shown.length <= limits.count) return shown;
  const rest = { address: 'other checks', message: `The log has ${shown.length - limits.count} more.` };
  return [...shown.slice(0, limits.count), rest];
}

export async function failedChecksIn(services: EngineServices, { content, text }: ReadPlan) {
  const { driver, timer } = services;
  // A plan without changes has not been shown, and is only if there is something to find.
  const shown =
    content ?? (mentionsCheck(text.toString()) ? readPlanJson(await timer.timed('show', driver.show)) : undefined);
  return publishChecks(services, shown?.failedChecks ?? []);
}
