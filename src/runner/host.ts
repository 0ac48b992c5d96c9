import type { Blobs } from '../model/records/blobs.ts';
import type { StateReport } from '../model/records/recovery.ts';
import type { ContentStore } from '../source/content-store.ts';
import type { Tree } from '../source/tree.ts';

/** What the embedded or the Kubernetes adapter gives a runner for one job. */
export interface RunnerHost {
  /** The source's root. The same for every job of an object, since paths end up in state. */
  workDir: string;
  /** The object's private folder, outside `workDir`. */
  privateDir: string;
  /** Where local state is kept. */
  stateDir: string;
  /** Shared by all objects on the machine, or by the pods of a namespace. */
  providersDir: string;
  /** The environment besides the job's own. */
  env: Record<string, string>;
  /** A pod has a home folder of its own, and has resolved its template's variables itself. */
  isPod?: boolean;
  /** Values of that environment to keep out of logs. */
  secrets: string[];
  blobs: Blobs;
  /** The kubeconfig that the kubernetes backend uses on a runner outside the cluster. */
  kubeconfig?: { paths: string[]; context: string };
  /** Nothing, if the tree is no longer stored. */
  source(digest: string): Promise<({ tree: Tree } & Pick<ContentStore, 'read' | 'parts'>) | undefined>;
  /** Records durably what the job has found so far. */
  note(report: StateReport): Promise<void>;
  /** Takes a line that is already redacted. */
  log(line: string): void;
  /** Records durably that the apply begins. It throws if the job is no longer this runner's. */
  beginApply(): Promise<void>;
  onEngineStart(pid: number): void;
  /** Asks the job to stop. Its reason may be a Failure. */
  signal: AbortSignal;
}
