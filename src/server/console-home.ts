// What the console needs from a home.
import type { Spool } from '../archive/delivery.ts';
import type { Client, CommandWriter, Resource } from '../client/client.ts';
import type { ObjectName } from '../model/objects.ts';
import type { ManifestFault, SetItem } from './api/schemas.ts';

export type Right = 'list' | 'get' | 'getRun' | 'listRuns' | 'listSets' | 'readPlans' | 'approve' | 'edit';

/** Somebody who has shown a good token. */
export interface Visitor {
  user: string;
  /** With no namespace, whether they have the right in every one. */
  may(right: Right, target: Partial<ObjectName>): Promise<boolean>;
  /** It may see more than the visitor: ask `may` first. */
  reader: Client;
  /** Acts in the visitor's name. */
  writer: Client;
}

/** A cheap view of every object. */
export interface Catalogue {
  names(): ObjectName[];
  /** `mark` differs whenever the object or its records do. */
  read(name: ObjectName): { resource: Resource; mark: string; unwatched?: boolean } | undefined;
  /** The errors in manifest files that no Terraform object shows as its own. */
  faults?(): ManifestFault[];
  /** Calls back with the `namespace/name` of an object that may have changed, or with nothing for the faults. */
  subscribe(listener: (key?: string) => void): void;
}

/** The sessions that have been ended. They outlast a restart, and all replicas share them. */
export interface SignOuts {
  /** `until` is when the session would have expired, and so when it can be forgotten. */
  add(id: string, until: number): Promise<void>;
  has(id: string, until: number): Promise<boolean>;
}

export interface ConsoleHome {
  home: 'embedded' | 'kubernetes';
  /** Set if the console shows only this namespace. */
  namespace?: string;
  /** Keys the sessions. A controller that is starting has none yet. */
  planKey(): string | undefined;
  authenticate(token: string): Promise<Visitor | undefined>;
  signOuts: SignOuts;
  /** Called when somebody looks. The catalogue stops following changes once the signal is aborted. */
  openCatalogue(signal: AbortSignal): Promise<Catalogue>;
  /** All sets. The caller leaves out those that the visitor may not list. */
  sets(): Promise<SetItem[]>;
  /** `spool` has the runs that wait for the archive. */
  archive(): { location?: string; spool?: Spool };
  command: CommandWriter;
}
