// What the handlers of one repository's pull requests share.

import type { Terraform } from '../model/objects.ts';
import type { Ledger } from '../model/records/ledger.ts';
import type { TerraformSet } from '../model/sets.ts';
import type { PreviewWork } from '../reconcile/downstream/preview-work.ts';
import type { Reader } from '../reconcile/inputs/reader.ts';
import type { SetController } from '../sets/controller.ts';
import type { Forge, Pull, User } from './forges/forge.ts';
import type { createCommits } from './impact/commits.ts';
import type { PreviewSettings } from './settings/preview-settings.ts';
import type { Outcome } from './statuses/overall.ts';

/** An object that gets previews. */
export interface WatchedObject {
  object: Terraform;
  ledger: Ledger;
  settings: PreviewSettings;
  /** Changes with the object's spec and with all that it reads. */
  version: string;
  /** Set if it should get previews and cannot: why. It is only found out whether a pull request affects it. */
  leftOut?: string;
}

/** A TerraformSet whose new folders get previews. */
export interface WatchedSet {
  set: TerraformSet;
  settings: PreviewSettings;
  /** Set if it should get previews and cannot: why. */
  leftOut?: string;
}

/** What shares an overall status with the objects of one token. */
export interface Others {
  /** Each of these has `leftOut`. */
  objects: WatchedObject[];
  sets: WatchedSet[];
  /** Of the other tokens that work, and of other pull requests with the same head. Undefined for one that is not known yet. */
  outcomes: (Outcome | undefined)[];
}

export interface RepositoryContext extends Reader {
  forge: Forge;
  compare: ReturnType<typeof createCommits>;
  /** Undefined if the credentials may not find out. */
  mayWrite(user: User): Promise<boolean | undefined>;
  watchedObjects: Map<string, WatchedObject>;
  watchedSets: Map<string, WatchedSet>;
  /** What else the overall status of this pull request has to answer for. */
  othersFor(pull: Pull): Others;
  sets: SetController;
  /** Distinguishes this installation's comments from those of another that uses the same token. */
  commentId: string;
  /** The name of the commit status that sums up all objects. */
  statusContext: string;
  linkTo(object: Terraform, pull: number): string | undefined;
  /** Sets or clears the preview that the controller should make of an object for a pull request. */
  setWanted(key: string, pull: number, work: PreviewWork | undefined): void;
  /** Asks for another sync of the repository after this long. */
  syncAfter(ms: number): void;
}
