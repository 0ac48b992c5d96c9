import { stringify } from 'yaml';
import type { GlobalOptions } from '../options.ts';
import { printResult } from './print.ts';

/** Kubernetes reads YAML 1.1, in which `yes` and `no` need quotes. */
export const yamlDocument = (item: object) =>
  `---\n${stringify(item, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 })}`;

export function printManifests(options: GlobalOptions, items: object[]): void {
  printResult(options, { apiVersion: 'v1', kind: 'List', items }, () => items.map(yamlDocument).join(''));
}
