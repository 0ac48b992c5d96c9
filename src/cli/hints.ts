import type { ObjectName } from '../model/objects.ts';
import type { GlobalOptions } from './options.ts';

const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** A command about an object that works when pasted: it reaches the same home and namespace as the current one. */
export function commandFor(
  options: GlobalOptions,
  verb: string,
  { name, namespace }: ObjectName,
  ...rest: string[]
): string {
  const home = options.data === '.nigari' ? [] : ['--data', options.data];
  const words = [name, ...rest, ...(namespace === 'default' ? [] : ['-n', namespace]), ...home];
  return `nigari ${verb} ${words.map(quoted).join(' ')}`;
}
