// Decides which previews of pull requests each object should have. The controller makes them as jobs of that object.

import { idOf, keyInId, keyOf, nameFromKey, type ObjectName, type Terraform } from '../model/objects.ts';
import type { TerraformSet } from '../model/sets.ts';
import { referencesOf, sourceOf } from '../model/spec.ts';
import { amend } from '../reconcile/act.ts';
import { createModuleFiles } from '../reconcile/files/module-files.ts';
import type { ReadData } from '../reconcile/inputs/data-reader.ts';
import { createInterests } from '../reconcile/interests.ts';
import type { Home } from '../reconcile/ports.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import { canonicalJson } from '../support/json.ts';
import type { Pull } from './forges/forge.ts';
import { createRefreshQueue } from './refresh-queue.ts';
import { type Repository, type RepositoryOptions, watchRepository } from './repository.ts';
import { type ConfigState, readConfig } from './settings/config.ts';
import { type PreviewSettings, previewSettingsOf, wantsPreviews } from './settings/preview-settings.ts';
import { type Fault, faultOf } from './statuses/left-out.ts';
import { othersOf, sharesStatus } from './statuses/others.ts';

export interface PullPlannerOptions extends Pick<RepositoryOptions, 'shard' | 'wake' | 'linkTo' | 'sets'> {
  /** Where the `branch-planner` ConfigMap may be. */
  configPlaces: ObjectName[];
  /** Whether the object is this controller's, even while another replica leads. */
  covers(name: ObjectName): boolean;
  /** Called once for each problem, and again only if its message changes. */
  onProblem(message: string): void;
}

const configKey = 'config';
/** Tells the key of a set from that of an object. */
const setPrefix = 'TerraformSet/';
const configSubject = 'the listed objects';
const retryMs = 30_000;

/** Whether to retry on a timer. A user's mistake needs no retry: correcting it triggers a refresh. */
const isTransient = (error: unknown) => !(error instanceof UserError) || 'status' in error;

const isForbidden = (error: unknown) => error instanceof Error && 'status' in error && error.status === 403;

/** A set gets previews where an object with its template would. */
const sampleOf = (set: TerraformSet): Terraform => ({
  ...set,
  spec: { ...set.spec.template?.spec, sourceRef: set.spec.sourceRef },
  requests: {},
});

export function startPullPlanner(home: Home, options: PullPlannerOptions) {
  const reader = { home, finder: createModuleFiles(home.sources.store), onRead: () => {} };
  const interests = createInterests();
  const repositories = new Map<string, Repository>();
  /** The repository of each object that gets previews. */
  const assigned = new Map<string, Repository>();
  /** Objects that neither want nor have previews. Their changes are skipped until `wantedBy` finds that one wants them. */
  const withoutPreviews = new Map<string, ConfigState>();
  /** The objects and sets that want previews, and have no repository. */
  const faults = new Map<string, Fault>();
  /** How often something that an object reads has changed. */
  const changeCounts = new Map<string, number>();
  const reported = new Map<string, string>();

  function onError(about: string, error: unknown): void {
    const message = `Previews for ${about}: ${messageOf(error)}`;
    if (reported.get(about) !== message) options.onProblem(message);
    if (reported.size > 1000) reported.clear();
    reported.set(about, message);
  }

  const trackedReader =
    (key: string): ReadData =>
    (kind, name) => {
      interests.add(key, idOf(kind, name));
      return home.objects.data(kind, name);
    };

  async function readConfigState(): Promise<ConfigState> {
    // A controller for one namespace may not read the others.
    const read: ReadData = (kind, name) =>
      trackedReader(configKey)(kind, name).catch((error: unknown) =>
        isForbidden(error) ? undefined : Promise.reject(error),
      );
    try {
      const config = await readConfig(options.configPlaces, read);
      reported.delete(configSubject);
      return { config };
    } catch (error) {
      onError(configSubject, error);
      if (isTransient(error)) queue.addAt(configKey, Date.now() + retryMs);
      return { unreadable: messageOf(error) };
    }
  }

  async function refreshConfigState(): Promise<void> {
    const before = await configState;
    configState = readConfigState();
    if (canonicalJson(await configState) !== canonicalJson(before)) sweep();
  }

  function repositoryFor(settings: PreviewSettings): Repository {
    const id = JSON.stringify([settings.provider, settings.apiUrl, settings.repository, settings.secretName]);
    const known = repositories.get(id);
    if (known && canonicalJson(known.settings.secret) === canonicalJson(settings.secret)) return known;
    const repository: Repository = watchRepository(settings, {
      ...options,
      ...reader,
      onError,
      keepRefreshToken,
      assigned: queue.caughtUp,
      othersFor(pull) {
        const leftOut = [...faults.values()].flatMap((fault) => fault.leftOut ?? []);
        return othersOf(repository, [...repositories.values()], leftOut, pull);
      },
      onOutcome: (pulls) => syncBeside(repository, pulls),
    });
    known?.stop();
    repositories.set(id, repository);
    return repository;
  }

  /** Syncs the repositories that share its overall status. One without an outcome for each of `pulls` polls first. */
  function syncBeside(repository: Repository, pulls: Pull[] = []): void {
    for (const other of repositories.values()) {
      if (other === repository || !sharesStatus(other, repository)) continue;
      if (pulls.every(other.outcomeFor)) other.requestSync();
      else other.poll();
    }
  }

  /** A refresh token works once, so its replacement has to be saved. */
  async function keepRefreshToken(settings: PreviewSettings, key: string, value: string): Promise<void> {
    await home.objects.amendSecret?.(settings.secretName, key, value);
    // Otherwise `repositoryFor` would take this change of the Secret for new credentials, and start over.
    if (home.objects.amendSecret) settings.secret = { ...settings.secret, [key]: value };
  }

  function setRepository(key: string, to: Repository | undefined): void {
    const from = assigned.get(key);
    if (to) assigned.set(key, to);
    else assigned.delete(key);
    if (!from || from === to) return;
    from.watchedObjects.delete(key);
    if (!from.watchedSets.delete(key)) options.wake(key);
    if (from.watchedObjects.size || from.watchedSets.size) {
      from.requestSync();
      return;
    }
    from.stop();
    for (const [id, repository] of repositories) if (repository === from) repositories.delete(id);
    syncBeside(from);
  }

  async function turnOffPreviews(key: string, object: Terraform, current: ConfigState): Promise<void> {
    const wasAssigned = assigned.has(key);
    setRepository(key, undefined);
    if (!home.objects.manages(object)) return;
    // Previews are kept while the ConfigMap cannot be read, because a merge may still need one.
    const { claim } = await amend(reader, object, (ledger) =>
      ledger.previews && !current.unreadable ? { ...ledger, previews: undefined } : ledger,
    );
    // A preview that is running, or about to, leaves a result that has to be dropped too.
    if (!wasAssigned && !claim?.preview) withoutPreviews.set(key, current);
  }

  const versionOf = (key: string, { uid, generation }: Terraform, git?: unknown) =>
    sha256(canonicalJson([uid, generation, changeCounts.get(key), git]));

  async function assign(key: string, object: Terraform, current: ConfigState): Promise<void> {
    if (object.problem) return setRepository(key, undefined);
    if (!wantsPreviews(object, current.config)) return turnOffPreviews(key, object, current);

    for (const ref of referencesOf(object)) interests.add(key, idOf(ref.kind, ref));
    const settings = await previewSettingsOf(home, object, current.config, trackedReader(key));
    if (!settings) return setRepository(key, undefined);
    const { ledger } = await home.records.load(object);
    const repository = repositoryFor(settings);
    repository.watchedObjects.set(key, { object, ledger, settings, version: versionOf(key, object, settings.git) });
    setRepository(key, repository);
    repository.requestSync();
  }

  async function assignSet(key: string, set: TerraformSet, current: ConfigState): Promise<void> {
    const ref = sourceOf(set);
    if (!ref || set.problem) return setRepository(key, undefined);
    interests.add(key, idOf(ref.kind, ref));
    const settings = await previewSettingsOf(home, sampleOf(set), current.config, trackedReader(key));
    const repository = settings && repositoryFor(settings);
    if (settings) repository?.watchedSets.set(key, { set, settings });
    setRepository(key, repository);
    repository?.requestSync();
  }

  function setFault(key: string, fault: Fault | undefined): void {
    const before = faults.get(key);
    if (fault) {
      faults.set(key, fault);
      withoutPreviews.delete(key);
    } else faults.delete(key);
    if (canonicalJson(before ?? null) === canonicalJson(fault ?? null)) return;
    if (before?.message !== fault?.message && !key.startsWith(setPrefix)) options.wake(key);
    for (const repository of repositories.values()) repository.requestSync();
  }

  /** Nothing, if it is not this controller's to preview. */
  async function objectAt(key: string): Promise<Terraform | undefined> {
    const name = nameFromKey(key);
    // Reading another shard's object would take a request. A standby replica has a status only for those of its shard.
    const isInShard = home.objects.manages(name) || home.objects.status(name);
    const object = isInShard ? await home.objects.get(name) : undefined;
    if (!object) changeCounts.delete(key);
    const isGone = object?.problem?.reason === 'ManifestMissing';
    return object && !object.elsewhere && !isGone && options.covers(object) ? object : undefined;
  }

  async function refresh(key: string): Promise<void> {
    if (key === configKey) return refreshConfigState();
    interests.clear(key);
    withoutPreviews.delete(key);
    const current = await configState;
    const isSet = key.startsWith(setPrefix);
    const set = isSet ? home.sets.get(nameFromKey(key.slice(setPrefix.length))) : undefined;
    // If it cannot be read, it is left out as it was last seen.
    let object = set ? sampleOf(set) : assigned.get(key)?.watchedObjects.get(key)?.object;
    let message: string | undefined;
    try {
      if (!isSet) object = await objectAt(key);
      if (!object) setRepository(key, undefined);
      else await (set ? assignSet(key, set, current) : assign(key, object, current));
      if (!assigned.has(key)) message = object?.problem?.message ?? current.unreadable;
      reported.delete(key);
    } catch (error) {
      setRepository(key, undefined);
      message = messageOf(error);
      onError(key, error);
      if (isTransient(error)) queue.addAt(key, Date.now() + retryMs);
    }
    if (!object || !message) return setFault(key, undefined);
    const source = sourceOf(object);
    if (source) interests.add(key, idOf(source.kind, source));
    setFault(key, faultOf(home, current, { object, set, version: versionOf(key, object) }, message));
  }

  const queue = createRefreshQueue(refresh);
  let configState = readConfigState();

  function sweep(): void {
    for (const name of home.objects.list()) queue.add(keyOf(name));
    for (const name of home.sets.list()) queue.add(setPrefix + keyOf(name));
    for (const repository of repositories.values()) repository.poll();
  }

  function onObjectChange(key: string): void {
    if (!withoutPreviews.has(key) || !home.objects.manages(nameFromKey(key))) queue.add(key);
  }

  home.subscribe((id) => {
    const [kind] = id.split('/', 1);
    if (kind === 'TerraformSet') return queue.add(id);
    if (kind === 'Terraform') return onObjectChange(keyInId(id));
    for (const key of interests.readersOf(id)) {
      if (kind === 'GitRepository') assigned.get(key)?.poll();
      else changeCounts.set(key, (changeCounts.get(key) ?? 0) + 1);
      queue.add(key);
    }
  });
  sweep();

  return {
    sweep,
    repositories: () => [...repositories.values()],
    /** Why an object that should get previews gets none. */
    problemOf: (object: Terraform): string | undefined =>
      faults.get(keyOf(object))?.message ?? assigned.get(keyOf(object))?.problem(),
    /** The controller asks each time it has read an object. */
    wantedBy(object: Terraform) {
      const key = keyOf(object);
      const current = withoutPreviews.get(key);
      if (current && wantsPreviews(object, current.config)) queue.add(key);
      return assigned.get(key)?.wantedBy(object);
    },
    stop(): void {
      queue.close();
      for (const repository of repositories.values()) repository.stop();
    },
  };
}

export type PullPlanner = ReturnType<typeof startPullPlanner>;
