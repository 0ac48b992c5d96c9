// The app on a data folder, as `run` and `up` start it.

import { availableParallelism } from 'node:os';
import { dirname } from 'node:path';
import type { App } from '../app/app.ts';
import { guardrailsVersion } from '../manifest/guardrails-file.ts';
import { type Loaded, loadManifests } from '../manifest/load.ts';
import { idOf, isSelectedBy, keyOf, type ObjectName } from '../model/objects.ts';
import type { SetReport, TerraformSet } from '../model/sets.ts';
import { continuous } from '../plan/facts.ts';
import type { ControllerEvent } from '../reconcile/controller.ts';
import type { Home } from '../reconcile/ports.ts';
import { messageOf, namingFolder } from '../support/errors.ts';
import { type HomeOptions, openHome } from './home.ts';
import { followMove, refuseClashes, rememberCommand } from './manifests/commands.ts';
import { inScope, isAttended, isChosen, registerUp, runningUps, type Scope } from './manifests/scope.ts';
import { syncManifests } from './manifests/sync.ts';
import { createWatcher } from './manifests/watcher.ts';
import { onceEach } from './once.ts';
import type { Database } from './store/database.ts';
import { type Settings, terraformNames } from './store/objects.ts';

export interface Reporter extends Required<Pick<HomeOptions, 'onLog' | 'onNote'>> {
  onEvent(event: ControllerEvent): void;
  onLoaded(loaded: Loaded): void;
  onSetReport(set: TerraformSet, report: SetReport): void;
}

export interface SessionOptions extends Scope, Pick<HomeOptions, 'pool'> {
  /** `all` checks every object once, `changed` only those whose inputs changed, and `forever` keeps going. */
  mode: 'all' | 'changed' | 'forever';
  settings: Settings;
  /** This command has made the data folder. */
  newDataFolder?: boolean;
  /** Nothing is applied, even if it is approved. */
  planOnly?: boolean;
  concurrency?: number;
  /** It gets the home, and gives one that reads waiting plans from a plan store. */
  planStore?(home: Home): { home: Home; save(): Promise<void> };
  reporter: Reporter;
  app: App;
}

/** Manifests are also read at this interval, for file systems that do not report changes. */
const rescanMs = 5000;

export function startSession(db: Database, options: SessionOptions) {
  const { mode, paths, namespace, only, selector, settings, pool, reporter, app } = options;
  const scope = { paths, namespace, only, selector };
  const watcher = mode === 'forever' ? createWatcher() : undefined;
  let loaded: Loaded | undefined;
  const loadListeners: (() => void)[] = [];
  const reports = new Map<string, SetReport>();

  /** An error such as a full disk is only reported, since the next rescan repeats the work. */
  function reportingErrors(work: () => void): void {
    try {
      work();
    } catch (error) {
      reporter.onNote(`error: ${messageOf(namingFolder(error, db.dir))}`);
    }
  }

  function adopt(fresh: Loaded): void {
    loaded = fresh;
    reporter.onLoaded(fresh);
    for (const listener of loadListeners) listener();
  }

  function watch({ folders }: Loaded): void {
    for (const folder of folders) watcher?.add(folder, 'manifests', () => reportingErrors(load));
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
    const leaving = watcher && registerUp(db, { ...scope, settings, batch });
    syncManifests(db);
    return leaving;
  });
  watch(first);
  adopt(first);

  /** The objects of other commands that manage folders of a `DIR`. They are this command's too. */
  const borrowed = new Set<string>();
  const covers = (name: ObjectName) =>
    ((loaded?.manifests.has(idOf('Terraform', name)) || borrowed.has(keyOf(name))) && isChosen(db, scope, name)) ||
    inScope(db, scope, name);
  const managesSet = (name: ObjectName) =>
    isSelectedBy({ namespace }, name) && Boolean(loaded?.manifests.has(idOf('TerraformSet', name)));
  // With this process's environment and engine, they would get other plans than with those of the `up`.
  const leftToUp =
    watcher || !runningUps(db).length ? [] : terraformNames(db).filter((name) => covers(name) && isAttended(db, name));
  const leftKeys = new Set(leftToUp.map(keyOf));
  const manages = (name: ObjectName) => !leftKeys.has(keyOf(name)) && covers(name);
  const embedded = openHome(db, { ...reporter, manages, managesSet, pool, watcher, fetch: watcher ? 'poll' : 'once' });
  const once = watcher ? undefined : onceEach({ ...options, checkDrift: mode === 'all' }, reporter.onNote);
  if (once) app.onEvent(once.onEvent);
  app.onEvent(reporter.onEvent);
  const planStore = options.planStore?.(embedded.home);
  const { controller, sets } = app.start(planStore?.home ?? embedded.home, {
    onReport(set, report) {
      reporter.onSetReport(set, report);
      reports.set(keyOf(set), report);
      for (const key of set.folderName === undefined ? [] : report.others.map(keyOf)) {
        borrowed.add(key);
        controller.wake(key);
      }
    },
    concurrency: options.concurrency ?? Math.max(4, availableParallelism()),
    demandFor: once?.demandFor ?? (() => continuous),
  });

  const guardrailsNow = () => settings.guardrails && guardrailsVersion(settings.guardrails);
  let guardrails = guardrailsNow();
  function checkGuardrails(): void {
    if (guardrails === guardrailsNow()) return;
    guardrails = guardrailsNow();
    app.sweep();
  }
  if (settings.guardrails) watcher?.add(dirname(settings.guardrails), 'guardrails', checkGuardrails);

  const timer =
    watcher &&
    setInterval(() => {
      reportingErrors(load);
      checkGuardrails();
      reportingErrors(embedded.collect);
    }, rescanMs);

  return {
    home: embedded.home,
    manages,
    objects: embedded.home.objects.list,
    /** The objects of these files that a running `up` looks after. */
    leftToUp,
    findings: () => loaded?.findings ?? [],
    onLoad: (listener: () => void) => void loadListeners.push(listener),
    reportOf: (set: ObjectName) => reports.get(keyOf(set)),
    sweep: controller.sweep,
    sets,
    async settled(): Promise<void> {
      for (let more = true; more; ) {
        await sets.settled();
        await controller.settled();
        if (sets.isBusy()) continue;
        const deferred = once?.releaseDeferred() ?? [];
        deferred.forEach(controller.wake);
        more = deferred.length > 0;
      }
    },
    /** Interrupts plans and lets applies finish. */
    async stop(): Promise<void> {
      clearInterval(timer);
      watcher?.close();
      if (leave) reportingErrors(leave);
      const stopped = app.stop(['apply', 'state']);
      embedded.interruptPlans();
      await stopped;
      reportingErrors(embedded.collect);
      embedded.close();
      await planStore?.save();
    },
  };
}
