// Previews of pull requests, beside a controller. It says which previews each object should have, and the controller
// makes them as jobs of that object.

import { idOf, keyOf, nameFromKey, type ObjectName, type Terraform } from '../model/objects.ts';
import { referencesOf } from '../model/spec.ts';
import { amend } from '../reconcile/act.ts';
import { createModuleFiles } from '../reconcile/files/module-files.ts';
import type { ReadData } from '../reconcile/inputs/data-reader.ts';
import { createInterests } from '../reconcile/interests.ts';
import type { Home } from '../reconcile/ports.ts';
import { createQueue } from '../reconcile/queue.ts';
import { messageOf, UserError } from '../support/errors.ts';
import { sha256 } from '../support/hash.ts';
import { canonicalJson } from '../support/json.ts';
import { type Repository, type RepositoryOptions, watchRepository } from './repository.ts';
import { type PlannerConfig, readConfig } from './settings/config.ts';
import { type Target, targetOf, wantsPreviews } from './settings/target.ts';

export interface PullPlannerOptions extends Pick<RepositoryOptions, 'shard' | 'wake' | 'linkTo'> {
  /** Where the `branch-planner` ConfigMap may be. */
  configPlaces: ObjectName[];
  /** Whether the object is this controller's, even while another replica leads. */
  covers(name: ObjectName): boolean;
  /** Each problem is told once, until it changes. */
  onProblem(message: string): void;
}

/** What the ConfigMap said when it was last read. */
interface Listing {
  config?: PlannerConfig;
  unreadable?: true;
}

const configKey = 'config';
const listedObjects = 'the listed objects';
const retryMs = 30_000;

/** A mistake lasts until something that was read changes. Only a server's fault passes with time. */
const mayPass = (error: unknown) => !(error instanceof UserError) || 'status' in error;

export function startPullPlanner(home: Home, options: PullPlannerOptions) {
  const reader = { home, finder: createModuleFiles(home.sources.store), onRead: () => {} };
  const interests = createInterests();
  const repositories = new Map<string, Repository>();
  const placed = new Map<string, Repository>();
  /** Objects that want no previews and have none left. Their changes are passed over, until `wantedBy` sees one want them. */
  const uninvolved = new Map<string, Listing>();
  /** How often something that an object reads has changed. */
  const epochs = new Map<string, number>();
  const told = new Map<string, string>();

  function onError(about: string, error: unknown): void {
    const message = `Previews for ${about}: ${messageOf(error)}`;
    if (told.get(about) !== message) options.onProblem(message);
    if (told.size > 1000) told.clear();
    told.set(about, message);
  }

  const readingFor =
    (key: string): ReadData =>
    (kind, name) => {
      interests.add(key, idOf(kind, name));
      return home.objects.data(kind, name);
    };

  async function readListing(): Promise<Listing> {
    // A controller for one namespace may not read the others.
    const read: ReadData = (kind, name) =>
      readingFor(configKey)(kind, name).catch((error: unknown) =>
        error instanceof Error && 'status' in error && error.status === 403 ? undefined : Promise.reject(error),
      );
    try {
      const config = await readConfig(options.configPlaces, read);
      told.delete(listedObjects);
      return { config };
    } catch (error) {
      onError(listedObjects, error);
      if (mayPass(error)) queue.addAt(configKey, Date.now() + retryMs);
      return { unreadable: true };
    }
  }

  async function refreshListing(): Promise<void> {
    const before = await listing;
    listing = readListing();
    if (canonicalJson(await listing) !== canonicalJson(before)) sweep();
  }

  function repositoryFor(target: Target): Repository {
    const id = JSON.stringify([target.provider, target.apiUrl, target.repository, target.secretName]);
    const known = repositories.get(id);
    if (known && canonicalJson(known.target.secret) === canonicalJson(target.secret)) return known;
    const repository = watchRepository(target, { ...options, ...reader, onError, keepRefreshToken });
    known?.stop();
    repositories.set(id, repository);
    return repository;
  }

  /** The forge has just made the old one worthless. */
  async function keepRefreshToken(target: Target, key: string, value: string): Promise<void> {
    await home.objects.amendSecret?.(target.secretName, key, value);
    // The Secret's change is no reason to sign in again.
    if (home.objects.amendSecret) target.secret = { ...target.secret, [key]: value };
  }

  function move(key: string, to: Repository | undefined): void {
    const from = placed.get(key);
    if (to) placed.set(key, to);
    else placed.delete(key);
    if (!from || from === to) return;
    from.members.delete(key);
    options.wake(key);
    if (from.members.size) return void from.look();
    from.stop();
    for (const [id, repository] of repositories) if (repository === from) repositories.delete(id);
  }

  async function leaveOut(key: string, object: Terraform, listed: Listing): Promise<void> {
    const wasPlaced = placed.has(key);
    move(key, undefined);
    if (!home.objects.manages(object)) return;
    // Not while the ConfigMap cannot be read: a merge may be waiting for its preview.
    const { claim } = await amend(reader, object, (ledger) =>
      ledger.previews && !listed.unreadable ? { ...ledger, previews: undefined } : ledger,
    );
    // A preview that is running, or about to, leaves a result that has to be dropped too.
    if (!wasPlaced && !claim?.preview) uninvolved.set(key, listed);
  }

  async function place(key: string, object: Terraform | undefined): Promise<void> {
    if (!object) epochs.delete(key);
    if (!object || object.elsewhere || object.problem || !options.covers(object)) return move(key, undefined);
    const listed = await listing;
    if (!wantsPreviews(object, listed.config)) return leaveOut(key, object, listed);

    for (const ref of referencesOf(object)) interests.add(key, idOf(ref.kind, ref));
    const target = await targetOf(home, object, listed.config, readingFor(key));
    if (!target) return move(key, undefined);
    const { ledger } = await home.records.load(object);
    const repository = repositoryFor(target);
    const version = sha256(canonicalJson([object.uid, object.generation, epochs.get(key), target.git]));
    repository.members.set(key, { object, ledger, target, version });
    move(key, repository);
    repository.look();
  }

  async function refresh(key: string): Promise<void> {
    if (key === configKey) return refreshListing();
    interests.clear(key);
    uninvolved.delete(key);
    const name = nameFromKey(key);
    try {
      // Reading another shard's object would take a request. A replica that stands by knows its own by their status.
      const near = home.objects.manages(name) || home.objects.status(name);
      await place(key, near ? await home.objects.get(name) : undefined);
      told.delete(key);
    } catch (error) {
      move(key, undefined);
      onError(key, error);
      if (mayPass(error)) queue.addAt(key, Date.now() + retryMs);
    }
  }

  const queue = createQueue(4, refresh, () => {});
  let listing = readListing();

  function sweep(): void {
    for (const name of home.objects.list()) queue.add(keyOf(name));
    for (const repository of repositories.values()) repository.poll();
  }

  function onObjectChange(key: string): void {
    if (!uninvolved.has(key) || !home.objects.manages(nameFromKey(key))) queue.add(key);
  }

  home.subscribe((id) => {
    const [kind] = id.split('/', 1);
    if (kind === 'Terraform') return onObjectChange(id.slice('Terraform/'.length));
    for (const key of interests.readersOf(id)) {
      if (kind === 'GitRepository') placed.get(key)?.poll();
      else epochs.set(key, (epochs.get(key) ?? 0) + 1);
      queue.add(key);
    }
  });
  sweep();

  return {
    sweep,
    repositories: () => [...repositories.values()],
    /** The controller asks each time it has read an object. */
    wantedBy(object: Terraform) {
      const key = keyOf(object);
      const listed = uninvolved.get(key);
      if (listed && wantsPreviews(object, listed.config)) queue.add(key);
      return placed.get(key)?.wantedBy(object);
    },
    stop(): void {
      queue.close();
      for (const repository of repositories.values()) repository.stop();
    },
  };
}

export type PullPlanner = ReturnType<typeof startPullPlanner>;
