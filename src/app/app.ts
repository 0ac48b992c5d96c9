// Wires the controller, pull requests, notifications, traces and the HTTP server. Each home gives it its adapters.

import { previewLink } from '../model/objects.ts';
import type { Claim } from '../model/records/ledger.ts';
import { createNotifier, type NotifierOptions } from '../notify/notifier.ts';
import type { PullPlanner, PullPlannerOptions } from '../pull-requests/planner.ts';
import {
  type Controller,
  type ControllerEvent,
  type ControllerOptions,
  startController,
} from '../reconcile/controller.ts';
import type { Home } from '../reconcile/ports.ts';
import type { Address } from '../server/listen.ts';
import type { SetController, SetOptions } from '../sets/controller.ts';
import { startSets } from '../sets/controller.ts';
import { behindSets } from '../sets/gate.ts';
import { messageOf } from '../support/errors.ts';
import { startTracing } from '../telemetry/tracing.ts';
import type { ServerSettings } from './server.ts';

export interface AppOptions {
  /** The console's address, for links in comments and notifications. */
  externalUrl?: string;
  onError(message: string): void;
  onWarning(message: string): void;
}

type Listener = (event: ControllerEvent) => void;

/** The server may be started first, so that a controller answers probes while it opens its home. */
export async function createApp(options: AppOptions) {
  const { onError } = options;
  const tracing = await startTracing(options.onWarning);
  const listeners: Listener[] = tracing ? [tracing.onEvent] : [];
  const notifierOptions: NotifierOptions = { externalUrl: options.externalUrl, onProblem: onError };
  let running:
    | { home: Home; controller: Controller; sets: SetController; notifier: ReturnType<typeof createNotifier> }
    | undefined;
  let planner: PullPlanner | undefined;

  return {
    /** Starts to reconcile the home's objects. */
    start(home: Home, settings: Pick<ControllerOptions, 'concurrency' | 'demandFor'> & SetOptions) {
      const sets = startSets(home, settings);
      const notifier = createNotifier(home, notifierOptions);
      const controller = startController(behindSets(home, sets), {
        ...settings,
        previewsFor: (object) => planner?.wantedBy(object),
        previewProblemOf: (object) => planner?.problemOf(object),
        onEvent(event) {
          for (const listener of listeners) listener(event);
          notifier.onEvent(event);
        },
      });
      running = { home, controller, sets, notifier };
      return { controller, sets };
    },

    controller: () => running?.controller,

    onEvent: (listener: Listener): void => void listeners.push(listener),

    /** Starts to plan pull requests. `run` does not, and so never loads that code. */
    async planPullRequests(settings: Pick<PullPlannerOptions, 'configPlaces' | 'covers' | 'shard'>): Promise<void> {
      if (!running) throw new Error('The controller has not been started.');
      const { startPullPlanner } = await import('../pull-requests/planner.ts');
      planner = startPullPlanner(running.home, {
        ...settings,
        wake: running.controller.wake,
        sets: running.sets,
        linkTo: (object, pull) => previewLink(notifierOptions.externalUrl, object, pull),
        onProblem: onError,
      });
    },

    /** Serves the console, the API, the probes and the forges' webhooks. */
    async listen(address: Address, settings: ServerSettings) {
      const { startServer } = await import('./server.ts');
      return startServer(address, {
        ...settings,
        externalUrl: options.externalUrl,
        obstacle: () => (running ? settings.obstacle?.() : 'starting'),
        pullRequests: () => running && planner && { home: running.home, planner },
        onError: (error) => onError(messageOf(error)),
      });
    },

    /** Links go to this address unless `externalUrl` gives another. */
    setDefaultUrl(url: string): void {
      notifierOptions.externalUrl ??= url;
    },

    /** Looks at every object and pull request again. */
    sweep(): void {
      running?.sets.sweep();
      running?.controller.sweep();
      planner?.sweep();
    },

    /** Starts no more jobs. It resolves once those of the given kinds have ended and notifications have been sent. */
    async stop(waitFor: Claim['kind'][]): Promise<void> {
      planner?.stop();
      await Promise.all([running?.controller.stop(waitFor), running?.sets.stop()]);
      await running?.notifier.flush();
    },

    /** Sends the last traces. It is a command's last step, since it ends the process if the collector does not answer. */
    close: async (): Promise<void> => tracing?.stop(),
  };
}

export type App = Awaited<ReturnType<typeof createApp>>;
