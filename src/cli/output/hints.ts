import type { ObjectName } from '../../model/objects.ts';
import { shellWord } from '../../support/process/shell.ts';
import { repeatableFlags } from '../connection/kubectl-flags.ts';
import { defaultDataFolder, type GlobalOptions, onCluster } from '../options.ts';

const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellWord(word));

/** A command about an object that works when pasted: it reaches the same home and namespace as the current one. */
export function commandFor(
  options: GlobalOptions,
  verb: string,
  { name, namespace }: ObjectName,
  ...rest: string[]
): string {
  const named = namespace !== 'default' || onCluster(options) ? namespace : undefined;
  return fleetCommand({ ...options, namespace: named }, verb, name, ...rest);
}

/** The same for a command about several objects. */
export function fleetCommand(options: GlobalOptions, verb: string, ...args: string[]): string {
  const { data, kube, kubeconfig, context } = options;
  const flag = (option: string, value?: string | false) => (value ? [option, value] : []);
  const home = onCluster(options)
    ? [
        ...(kube || options.token ? ['--kube'] : []),
        ...flag('--kubeconfig', kubeconfig),
        ...flag('--context', context),
        ...repeatableFlags(options),
      ]
    : flag('--data', data !== defaultDataFolder && data);
  const words = [...args, ...flag('-n', options.namespace), ...home];
  return ['nigari', verb, ...words.map(quoted)].join(' ');
}
