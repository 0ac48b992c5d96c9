import type { KubeObject } from '../../api/kinds.ts';

export interface Finding {
  message: string;
  /** Objects fail, or lose settings, if the switch goes on like this. Only a warning until nigari is installed. */
  blocks: boolean;
}

/** The Helm release that an object belongs to, as namespace/name. */
export function releaseOf({ metadata: { annotations = {} } }: KubeObject): string | undefined {
  const name = annotations['meta.helm.sh/release-name'];
  return name && `${annotations['meta.helm.sh/release-namespace']}/${name}`;
}

export const outlivesRelease = ({ metadata }: KubeObject): boolean =>
  metadata.annotations?.['helm.sh/resource-policy'] === 'keep';
