import { crds as definitions } from '../../kubernetes/crds.ts';
import type { GlobalOptions } from '../options.ts';
import { printManifests } from '../yaml.ts';

export async function crds(options: GlobalOptions & { sources?: boolean }): Promise<void> {
  printManifests(options, definitions({ sources: Boolean(options.sources) }));
}
