import type { Status } from '../src/model/status.ts';
import type { Disk } from './disk.ts';

/** Where a lane's object, `app`, lives. */
export interface Home {
  /** The arguments that start its controller. */
  controller: string[];
  /** The options that point a command at it. */
  flags: string[];
  disk?: Disk;
  declare(spec: Record<string, unknown>, name: string): Promise<void>;
  /** Resolves once nigari knows that the object is gone. */
  remove(name: string): Promise<void>;
  /** Takes a backup, removes everything, and brings the backup back. No controller runs. */
  restore(withoutState: boolean): Promise<void>;
  /** The controller's manifests, and another file that defines `app` with this spec. */
  files?(spec: Record<string, unknown>): { own: string; other: string };
  /** The status, once it is about the spec that was declared last. */
  status(name: string): Promise<Status | undefined>;
  /** Whether a job is claimed. Status does not say so while it shows the failure that the job is to mend. */
  hasJob(): Promise<boolean>;
  /** The text of the default backend's state, read without nigari. */
  state(): Promise<string | undefined>;
  /** Resolves when the API server is back. Nothing is returned while another lane restarts it. */
  restartApiServer?(whileDown: () => Promise<void>): Promise<void> | undefined;
}

export const terraformWith = (spec: object, name = 'app') => ({
  apiVersion: 'infra.contrib.fluxcd.io/v1alpha2',
  kind: 'Terraform',
  metadata: { name },
  spec: { path: 'app', interval: '1h', retryInterval: '1s', ...spec },
});
