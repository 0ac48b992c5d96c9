// An overall status speaks for more than the objects of one token: also for those that should get previews of the
// repository and cannot, and for those of other tokens whose overall status has the same name.
import type { Others, WatchedObject, WatchedSet } from '../context.ts';
import type { Pull } from '../forges/forge.ts';
import { isSameRepository } from '../settings/location.ts';
import type { PreviewSettings } from '../settings/preview-settings.ts';
import type { LeftOut } from './left-out.ts';
import type { Outcome } from './overall.ts';

/** What is needed here of a repository that is watched with one token. */
export interface Watcher {
  settings: PreviewSettings;
  watchedObjects: Map<string, WatchedObject>;
  watchedSets: Map<string, WatchedSet>;
  outcomeFor(pull: Pull): Outcome | undefined;
  /** Why its last sync failed. */
  problem(): string | undefined;
}

export const sharesStatus = ({ settings: a }: Watcher, { settings: b }: Watcher): boolean =>
  a.secretName.namespace === b.secretName.namespace &&
  ((a.apiUrl === b.apiUrl && a.repository === b.repository) || isSameRepository(a.git.url, b.git.url));

export function othersOf(own: Watcher, all: Watcher[], leftOut: LeftOut[], pull: Pull): Others {
  const { settings } = own;
  // Another tenant's mistake must not fail this one's pull requests, nor be shown on them.
  const missing: (WatchedObject | WatchedSet)[] = leftOut
    .filter(({ statusNamespaces }) => statusNamespaces.includes(settings.secretName.namespace))
    .filter((each) => isSameRepository(each.settings.git.url, settings.git.url))
    .map((each) => ({ ...each, settings: { ...settings, ...each.settings } }));
  const outcomes: Others['outcomes'] = [];
  for (const other of all.filter((each) => each !== own && sharesStatus(each, own))) {
    const [outcome, problem] = [other.outcomeFor(pull), other.problem()];
    if (outcome || !problem) outcomes.push(outcome);
    else
      for (const watched of [...other.watchedObjects.values(), ...other.watchedSets.values()])
        missing.push({ ...watched, leftOut: problem });
  }
  return {
    objects: missing.filter((each) => 'object' in each),
    sets: missing.filter((each) => 'set' in each),
    outcomes,
  };
}
