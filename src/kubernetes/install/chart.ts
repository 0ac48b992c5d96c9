import { existsSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; labels?: Record<string, string> };
  [field: string]: unknown;
}

export const releaseLabels = { 'app.kubernetes.io/name': 'nigari', 'app.kubernetes.io/instance': 'nigari' };

export const metadata = (name: string, namespace?: string, labels: Record<string, string> = {}) => ({
  name,
  ...(namespace && { namespace }),
  labels: { ...releaseLabels, ...labels },
});

/** Parses a YAML file of the chart. */
export function chartFile<T>(path: string): T {
  // This code runs from a folder of dist/ or from src/kubernetes/install/.
  const built = new URL(`../../charts/nigari/${path}`, import.meta.url);
  const file = existsSync(built) ? built : new URL(`../../../charts/nigari/${path}`, import.meta.url);
  return parse(readFileSync(file, 'utf8'));
}
