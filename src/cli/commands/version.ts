import manifest from '../../../package.json' with { type: 'json' };
import type { GlobalOptions } from '../options.ts';
import { printResult } from '../output.ts';

export async function version(options: GlobalOptions): Promise<void> {
  printResult(options, { version: manifest.version, node: process.versions.node }, () => `nigari ${manifest.version}`);
}
