// One home, as the suites drive it.
import type { ObjectName, Terraform } from '../../src/model/objects.ts';
import type { Ledger } from '../../src/model/records/ledger.ts';
import type { Home } from '../../src/reconcile/ports.ts';
import type { Running } from '../processes.ts';

export interface Manifest {
  kind: string;
  metadata: { name: string; namespace?: string };
}

export interface RigOptions {
  /** Where the engine finds its providers. */
  cliConfig?: string;
}

export interface Rig {
  title: 'embedded' | 'Kubernetes';
  dir: string;
  /** Adds objects, or replaces those of the same name. */
  declare(objects: Manifest[]): Promise<void>;
  /** Prepares a commit. The source has it once the returned function is called, which gives its revision. */
  commit(files: Record<string, string>): Promise<() => Promise<string>>;
  /** Runs a command against the home. */
  nigari(...args: string[]): Promise<{ stdout: string }>;
  start(...flags: string[]): Promise<Running>;
  /** Asks for a drift check, as `nigari reconcile` does. */
  requestCheck(name: string): Promise<unknown>;
  ledger(name: string): Ledger;
  /** How many objects have a status for this revision, and no work left. */
  currentAt(revision: string): number;
  plans(): number;
  fetches(): number;
  /** How many writes the API server has been sent, where there is one. */
  writes?(): Promise<number>;
  /** The bytes that the home stores. */
  storedBytes(): Promise<number>;
  /** The same backend as the home's, for the bare engine. */
  backendBlock(name: string): string;
  /** Opens the home in this process, for seeding. */
  open(): Promise<{ home: Home; close(): void }>;
  /**
   * Returns a function that gives an object copies of another's state, blobs and logs, and a ledger that names them.
   * The text of the state passes through `edit`.
   */
  copierOf(
    original: Terraform,
  ): Promise<(copy: Terraform, ledger: Ledger, edit: (state: string) => string) => Promise<Ledger>>;
  close(): Promise<void>;
}

export const inDefault = (name: string): ObjectName => ({ namespace: 'default', name });

export async function withRig<R extends Rig, T>(opening: Promise<R>, work: (rig: R) => Promise<T>): Promise<T> {
  const rig = await opening;
  try {
    return await work(rig);
  } finally {
    await rig.close();
  }
}
