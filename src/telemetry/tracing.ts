// Traces of jobs, made from the controller's events. Nothing that goes wrong here is more than a warning.

import type { ControllerEvent } from '../reconcile/controller.ts';
import { messageOf } from '../support/errors.ts';
import { jobTrace } from './job-trace.ts';
import { createSender } from './sender.ts';
import { traceSettings } from './settings.ts';

export interface Tracing {
  onEvent(event: ControllerEvent): void;
  /** Sends what is left. It is a command's last step: if the collector keeps it waiting, the process is ended. */
  stop(): Promise<void>;
}

const flushLimitMs = 1000;
const warningIntervalMs = 10 * 60_000;

/** Gives nothing, and loads nothing, unless the environment names a collector. */
export async function startTracing(warn: (message: string) => void): Promise<Tracing | undefined> {
  const settings = traceSettings(process.env);
  if (settings.type === 'unusable') warn(`No traces are sent: ${settings.problem}.`);
  if (settings.type !== 'on') return undefined;

  let warnedAt = 0;
  function onError(error: unknown): void {
    if (Date.now() - warnedAt < warningIntervalMs) return;
    warnedAt = Date.now();
    // A host with several addresses fails with an error that has only a code.
    const code = error instanceof Error && 'code' in error ? String(error.code) : '';
    warn(`Traces could not be sent: ${messageOf(error) || code}`);
  }
  const sender = await createSender(settings, onError).catch(onError);
  if (!sender) return undefined;

  return {
    onEvent(event) {
      try {
        if (event.type === 'job-ended') sender.send(jobTrace(event));
      } catch (error) {
        onError(error);
      }
    },
    async stop() {
      if (await endsWithin(flushLimitMs, sender.close().catch(onError))) return;
      onError(new Error(`the collector did not take them within ${flushLimitMs} ms.`));
      // The exporter cannot be told to give up, and its retries would keep the process alive for many seconds.
      setTimeout(() => process.stdout.write('', () => process.exit()), 50).unref();
    },
  };
}

function endsWithin(ms: number, work: Promise<void>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, false);
    void work.then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}
