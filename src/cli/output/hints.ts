import type { ObjectName } from '../../model/objects.ts';
import { shellWord } from '../../support/process.ts';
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
  const words = [name, ...rest, ...flag('-n', (namespace !== 'default' || onCluster(options)) && namespace), ...home];
  return `nigari ${verb} ${words.map(quoted).join(' ')}`;
}
