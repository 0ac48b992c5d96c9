// The controller's log: one JSON object on each line.
import type { Logger } from 'pino';
import { readyOf } from '../../model/status.ts';
import { describeClaim } from '../../plan/describe.ts';
import type { ControllerEvent } from '../../reconcile/controller.ts';
import { messageOf } from '../../support/errors.ts';

export async function createLogger(level: string): Promise<Logger> {
  const { pino, stdTimeFunctions } = (await import('pino')).default;
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base: null, timestamp: stdTimeFunctions.isoTime, formatters }, process.stdout);
}

export function logEvent(log: Logger, event: ControllerEvent): void {
  const about = { namespace: event.object.namespace, name: event.object.name };
  switch (event.type) {
    case 'error':
      log.error(about, messageOf(event.error));
      break;
    case 'job-started':
      log.info({ ...about, job: event.claim.id }, describeClaim(event.claim, event.ledger));
      break;
    case 'job-ended': {
      const { claim, result } = event;
      log.info(
        { ...about, job: claim.id, timingsMs: result.timings },
        `The ${claim.kind} ended: ${result.outcome.type}`,
      );
      break;
    }
    case 'status': {
      const ready = readyOf(event.status);
      if (event.written && ready && ready.message !== readyOf(event.previous)?.message)
        log.info({ ...about, ready: ready.status, reason: ready.reason }, ready.message);
    }
  }
}
