import { type KubectlFlags, overridesKubeconfig } from './connection/kubectl-flags.ts';

/** The options that every command takes. */
export interface GlobalOptions extends KubectlFlags {
  data: string;
  namespace?: string;
  output: 'text' | 'json';
  engine?: string;
  terraform?: string;
  kube?: boolean;
  kubeconfig?: string;
  context?: string;
}

/** For a command that waits for the controller. `timeout` is in milliseconds. */
export type WaitOptions = GlobalOptions & { timeout?: number };

export const onCluster = (options: GlobalOptions): boolean =>
  Boolean(options.kube || options.kubeconfig || options.context || overridesKubeconfig(options));

export const defaultDataFolder = '.nigari';

/** A command that only has a meaning on a cluster must not go there when it was pointed at a data folder. */
export const namesDataFolder = (options: GlobalOptions): boolean =>
  options.data !== defaultDataFolder && !onCluster(options);
