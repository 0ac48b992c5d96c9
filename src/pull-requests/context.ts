// What the parts that look after one repository share.
import type { Terraform } from '../model/objects.ts';
import type { Ledger } from '../model/records/ledger.ts';
import type { Reader } from '../reconcile/inputs/inputs.ts';
import type { PreviewWork } from '../reconcile/observe.ts';
import type { createCommits } from './commits.ts';
import type { Forge, User } from './forges/forge.ts';
import type { Target } from './settings/target.ts';

/** An object that gets previews. */
export interface Member {
  object: Terraform;
  ledger: Ledger;
  target: Target;
  /** Changes with the object's spec and with all that it reads. */
  version: string;
}

export interface RepositoryContext extends Reader {
  forge: Forge;
  compare: ReturnType<typeof createCommits>;
  mayWrite(user: User): Promise<boolean>;
  members: Map<string, Member>;
  /** Tells this installation's comments from those of another with the same token. */
  commentId: string;
  /** The commit status that stands for all objects. */
  context: string;
  linkTo(object: Terraform, pull: number): string | undefined;
  /** Says which preview of a pull request an object should have, if any. */
  want(key: string, pull: number, work: PreviewWork | undefined): void;
  /** Asks for another look after this long. */
  later(ms: number): void;
}
