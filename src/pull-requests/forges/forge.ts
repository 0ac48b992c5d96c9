// What previews need from a forge.
import type { TerraformSpec } from '../../model/schema/terraform.ts';
import { UserError } from '../../support/errors.ts';
import type { Send } from './client/http.ts';

export type Provider = NonNullable<NonNullable<TerraformSpec['branchPlanner']>['provider']>;

/** All that nigari knows of one kind of forge. Each forge's folder has one, and index.ts lists them. */
export interface ForgeDefinition {
  /** Matches the host names that are taken for this forge when the spec names no provider. */
  hostPattern: RegExp;
  /** For a service whose API is on another host than its repositories. Otherwise the default is the Git URL's host. */
  hostedService?: { gitHosts: RegExp; apiUrl: string };
  /** Whether a repository's path may have more parts than `owner/name`. */
  hasNestedGroups: boolean;
  /**
   * For a forge whose Git URLs have a form of their own: the repository's name, and the path under which the forge is
   * served. Undefined for a URL of another form. `path` has no `.git`, and no slash at either end.
   */
  readGitUrl?(host: string, path: string): { repository: string; prefix: string } | undefined;
  /** `apiUrl` is that of the settings, checked and without a final slash. All requests must go through `send`. */
  open(settings: ForgeSettings, apiUrl: string, send: Send): Forge;
  /** Returns undefined unless the request is this forge's event about a repository. */
  readDelivery(headers: Headers, body: Buffer): Delivery | undefined;
}

export interface User {
  /** No two accounts have the same. */
  login: string;
  id: number | string;
  /** What to call it, where the login is not made for reading. */
  name?: string;
}

export interface Pull {
  number: number;
  state: 'open' | 'closed' | 'merged';
  /** The commit at its tip. */
  head: string;
  /** A ref that points to that commit, such as `refs/pull/7/head`. */
  headRef: string;
  /** The fork that has `headRef`, as `owner/name`, on a forge where the base repository does not. */
  headRepository?: string;
  branch: string;
  baseBranch: string;
  /** Its branch is in another repository, or in one that is gone. */
  fork: boolean;
  author: User;
  /** Changes when it is pushed to or commented on, as far as a listing shows. Absent if that shows no comments. */
  version?: string;
  merge?: { commit: string; by: string; at: number };
}

export type CommentId = number | string;

export interface Comment {
  id: CommentId;
  author: User;
  body: string;
  /** Written with these credentials, or by any app if they are an app's and the forge does not say whose. */
  own: boolean;
}

export interface CommitStatus {
  context: string;
  state: 'pending' | 'success' | 'failure';
  /** At most 140 characters. */
  description: string;
  url?: string;
}

/** Where a forge keeps the statuses that count for a pull request or a merge group. */
export interface StatusTarget {
  /** Statuses that were written under another ID do not count any more. */
  id: string;
  /** The newest of each context. */
  read(): Promise<CommitStatus[]>;
  write(status: CommitStatus): Promise<void>;
}

/** The commit that a merge queue has made of a pull request, on top of the base branch or of another group. */
export interface MergeGroup {
  pull: number;
  commit: string;
  base: string;
  statuses: StatusTarget;
}

/** The API of one repository on a forge. */
export interface Forge {
  /** The most UTF-8 bytes that a comment may have. */
  commentLimit: number;
  /** Otherwise it shows the tags and comments of HTML as text. */
  rendersHtml: boolean;
  openPulls(): Promise<Pull[]>;
  /** Undefined if it has been deleted. */
  pull(number: number): Promise<Pull | undefined>;
  /** The commit at which the pull request left its base branch. */
  mergeBase(pull: Pull): Promise<string>;
  /** Whether `ancestor` is `commit` or in its history. */
  contains(commit: string, ancestor: string): Promise<boolean>;
  /** Oldest first, without the forge's own system notes. */
  comments(pull: number): Promise<Comment[]>;
  /** Edits the comment with this ID, or adds one if there is none or it has been deleted. Returns its ID. */
  writeComment(pull: number, body: string, id?: CommentId): Promise<CommentId>;
  /** Throws `AccessUnknown` if the credentials may not find out. */
  mayWrite(user: User): Promise<boolean>;
  /** For its head. Undefined while the forge is not ready for statuses, which takes a minute at most. */
  statusTarget(pull: Pull): Promise<StatusTarget | undefined>;
  /** Only for a forge whose merge queue needs statuses of its own. */
  mergeGroups?(): Promise<MergeGroup[]>;
  /** For fetching the repository over HTTP. */
  gitLogin(): Promise<{ username: string; password: string }>;
}

export interface ForgeSettings {
  provider: Provider;
  /** With or without the API's own path, such as `/api/v1`. */
  apiUrl: string;
  /** Such as `group/subgroup/infra`, without `.git`. */
  repository: string;
  /** The token Secret's keys, as text. */
  secret: Record<string, string>;
  /** Keeps an OAuth2 refresh token that the forge has replaced. */
  onRefreshToken?(key: string, value: string): Promise<void>;
  signal: AbortSignal;
}

/** No request is made before `until`. */
export class RateLimited extends UserError {
  constructor(readonly until: number) {
    super(`The rate limit is used up until ${new Date(until).toISOString()}.`);
  }
}

/** The credentials may not read who has write access. */
export class AccessUnknown extends UserError {
  constructor(needs: string) {
    super(`The commands !allow and !replan are ignored: to see who has write access, the credentials need ${needs}.`);
  }
}

/** A webhook's request, before its signature has been verified. */
export interface Delivery {
  /** As in `ForgeSettings`. A test of the connection may name none. */
  repository?: string;
  about: { type: 'push' } | { type: 'pull'; number: number } | { type: 'other' };
  signedWith(secret: string): boolean;
}
