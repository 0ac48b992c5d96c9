// The text of a plan as people read it.

import { type Bytes, gather } from '../../support/large/bytes.ts';
import type { Review } from '../hooks/review.ts';
import type { Services } from '../services.ts';
import { type Remark, warningsIn } from './remarks.ts';

/** The engine's text with secrets masked, the warnings, and the hooks' reports. `reportsAt` counts characters. */
export function readablePlan(
  { host, output, ended }: Services,
  plan: Bytes,
  published: Remark[],
  { reports }: Review,
): { text: Bytes; reportsAt?: number } {
  const masks = output.masks();
  let length = 0;
  function* parts() {
    for (const part of masks.plan(plan)) {
      length += part.length;
      yield part;
    }
    const warnings = warningsIn(published).map((text) => `\nWarning: ${text}\n`);
    length += warnings.join('').length;
    yield* warnings;
    yield* reports.map(({ name, text }) => `\nReport of the hook ${name}:\n\n${masks.text(text)}\n`);
  }
  const text = gather(parts(), host.privateDir, ended);
  return { text, reportsAt: reports.length ? length : undefined };
}
