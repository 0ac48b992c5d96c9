// A controller on a data folder: what `run`, `up` and an unattended request each start.

import { availableParallelism } from 'node:os';
import { dirname } from 'node:path';
import { guardrailsVersion } from '../manifest/guardrails-file.ts';
import { type Loaded, loadManifests } from '../manifest/load.ts';
import { idOf, keyOf, type ObjectName } from '../model/objects.ts';
import { createNotifier, type NotifierOptions } from '../notify/notifier.ts';
import { continuous } from '../plan/facts.ts';
import type { PullPlanner, PullPlannerOptions } from '../pull-requests/planner.ts';
import { type ControllerEvent, startController } from '../reconcile/controller.ts';
import { messageOf, namingFolder } from '../support/errors.ts';
import { type HomeOptions, openHome } from './home.ts';
import { followMove, refuseClashes, rememberCommand } from './manifests/commands.ts';
import { attend, attendants, inScope, isAttended, type Scope } from './manifests/scope.ts';
import { syncManifests } from './manifests/sync.ts';
import { createWatcher } from './manifests/watcher.ts';
import { onceEach } from './once.ts';
import type { Database } from './store/database.ts';
import { type Settings, terraformNames } from './store/objects.ts';

export interface Reporter extends Required<Pick<HomeOptions, 'onLog' | 'onNote'>> {
  onEvent(event: ControllerEvent): void;
  onLoaded(loaded: Loaded): void;
}

export interface SessionOptions extends Scope, Pick<HomeOptions, 'pool'> {
  /** `all` checks every object once, `changed` only those whose inputs changed, and `forever` keeps going. */
  mode: 'all' | 'changed' | 'forever';
  settings: Settings;
  /** This command has made the data folder. */
  newDataFolder?: boolean;
  concurrency?: number;
  reporter: Reporter;
}

/** Manifests are also read at this interval, for file systems that do not report changes. */
const rescanMs = 5000;

export function startSession(db: Database, options: SessionOptions) {
  const { mode, paths, namespace, settings, pool, reporter } = options;
  const scope = { paths, namespace };
  const watcher = mode === 'forever' ? createWatcher() : undefined;
  let loaded: Loaded | undefined;

  /** A full disk passes, and the next rescan makes up for this one. */
  function surviving(work: () => void): void {
    try {
      work();
    } catch (error) {
      reporter.onNote(`error: ${messageOf(namingFolder(error, db.dir))}`);
    }
  }

  function adopt(fresh: Loaded): void {
    loaded = fresh;
    reporter.onLoaded(fresh);
  }

  function watch({ folders }: Loaded): void {
    for (const folder of folders) watcher?.add(folder, 'manifests', () => surviving(load));
  }

  function load(): void {
    const fresh = loadManifests(paths, db.dir);
    watch(fresh);
    if (fresh.digest === loaded?.digest && fresh.findings.length === loaded.findings.length) return;
    syncManifests(db);
    adopt(fresh);
  }

  const first = loadManifests(paths, db.dir);
  const leave = db.transaction(() => {
    followMove(db);
    refuseClashes(db, first, { ...scope, settings }, mode === 'forever');
    const batch = rememberCommand(db, scope, settings);
    const leaving = watcher && attend(db, { ...scope, settings, batch });
    syncManifests(db);
    return leaving;
  });
  watch(first);
  adopt(first);

  const covers = (name: ObjectName) =>
    (name.namespace === (namespace ?? name.namespace) && loaded?.manifests.has(idOf('Terraform', name))) ||
    inScope(db, scope, name);
  // With this process's environment and engine, they would get other plans than with those of the `up`.
  const leftToUp =
    watcher || !attendants(db).length ? [] : terraformNames(db).filter((name) => covers(name) && isAttended(db, name));
  const leftKeys = new Set(leftToUp.map(keyOf));
  const manages = (name: ObjectName) => !leftKeys.has(keyOf(name)) && covers(name);
  const embedded = openHome(db, { ...reporter, manages, pool, watcher, fetch: watcher ? 'poll' : 'once' });
  let planner: PullPlanner | undefined;
  const onProblem = (message: string) => reporter.onNote(`error: ${message}`);
  const telling: NotifierOptions = { onProblem };
  const notifier = createNotifier(embedded.home, telling);
  const once = watcher ? undefined : onceEach(mode === 'all', Boolean(options.newDataFolder), reporter.onNote);
  const controller = startController(embedded.home, {
    concurrency: options.concurrency ?? Math.max(4, availableParallelism()),
    demandFor: once?.demandFor ?? (() => continuous),
    previewsFor: (object) => planner?.wantedBy(object),
    onEvent(event) {
      once?.onEvent(event);
      reporter.onEvent(event);
      notifier.onEvent(event);
    },
  });

  const guardrailsNow = () => settings.guardrails && guardrailsVersion(settings.guardrails);
  let guardrails = guardrailsNow();
  function checkGuardrails(): void {
    if (guardrails === guardrailsNow()) return;
    guardrails = guardrailsNow();
    controller.sweep();
    planner?.sweep();
  }
  if (settings.guardrails) watcher?.add(dirname(settings.guardrails), 'guardrails', checkGuardrails);

  const timer =
    watcher &&
    setInterval(() => {
      surviving(load);
      checkGuardrails();
      surviving(embedded.collect);
    }, rescanMs);

  return {
    objects: embedded.home.objects.list,
    /** The objects of these files that a running `up` looks after. */
    leftToUp,
    sweep: controller.sweep,
    async settled(): Promise<void> {
      for (let more = true; more; ) {
        await controller.settled();
        const deferred = once?.releaseDeferred() ?? [];
        deferred.forEach(controller.wake);
        more = deferred.length > 0;
      }
    },
    setExternalUrl(url: string | undefined): void {
      telling.externalUrl = url;
    },
    /** Starts to plan pull requests. */
    async review(settings: Pick<PullPlannerOptions, 'configPlaces' | 'linkTo'>) {
      const { home } = embedded;
      const { startPullPlanner } = await import('../pull-requests/planner.ts');
      planner = startPullPlanner(home, { ...settings, covers: manages, wake: controller.wake, onProblem });
      return { home, planner };
    },
    /** Interrupts plans and lets applies finish. */
    async stop(): Promise<void> {
      clearInterval(timer);
      watcher?.close();
      if (leave) surviving(leave);
      planner?.stop();
      const stopped = controller.stop(['apply', 'state']);
      embedded.interruptPlans();
      await stopped;
      await notifier.flush();
      surviving(embedded.collect);
      embedded.close();
    },
  };
}
