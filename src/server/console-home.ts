// What the console needs from a home.
import type { Client, CommandWriter, Resource } from '../client/client.ts';
import type { ObjectName } from '../model/objects.ts';

export type Right = 'list' | 'get' | 'getRun' | 'listRuns' | 'readPlans' | 'approve' | 'edit';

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
  read(name: ObjectName): { resource: Resource; mark: string } | undefined;
  /** Calls back with the `namespace/name` of an object that may have changed. */
  subscribe(listener: (key: string) => void): void;
}

export interface ConsoleHome {
  home: 'embedded' | 'kubernetes';
  /** Keys the sessions. A controller that is starting has none yet. */
  planKey(): string | undefined;
  authenticate(token: string): Promise<Visitor | undefined>;
  /** Called when somebody looks. The catalogue stops following changes once the signal is aborted. */
  openCatalogue(signal: AbortSignal): Promise<Catalogue>;
  command: CommandWriter;
}
