// What a plan's reader has to know besides its changes.
import type { Context } from './context.ts';

/** They are part of records and of status, which have to fit in one Kubernetes object. */
const limits = { count: 10, length: 1000 };

export function warn({ warnings, redact, host }: Context, text: string): void {
  const shown = redact(text).slice(0, limits.length);
  if (!warnings.has(shown)) host.log(`Warning: ${shown}`);
  warnings.add(shown);
}

/** Has the plan wait for approval of its ID, even under `auto`. */
export const hold = ({ holds, redact }: Context, reason: string): void =>
  void holds.add(redact(reason).slice(0, limits.length));

export function warningsOf({ warnings }: Context): string[] | undefined {
  const kept = [...warnings].slice(0, limits.count);
  if (warnings.size > kept.length) kept.push(`The log has ${warnings.size - kept.length} more warnings.`);
  return kept.length ? kept : undefined;
}

/** The readable plan, with the warnings after the engine's own text. */
export const readablePlan = (context: Context, text: string): string =>
  context.masks.plan(text) + [...context.warnings].map((warning) => `\nWarning: ${warning}\n`).join('');
