import type { ContentStore } from '../content-store.ts';
import type { SourceSecrets } from './secrets.ts';

/** A tar.gz that Flux's source-controller serves, as a source's `status.artifact` describes it. */
export type ArtifactDefinition = { kind: 'Artifact'; spec: { url: string; digest: string; revision: string } };

export interface FetchOptions extends SourceSecrets {
  /** The digest of the tree of each source in `spec.include`. */
  included?: string[];
  /** Whether the source may use this machine's files and credentials. */
  trustHost: boolean;
  /** Belongs to this one source. Processes may share it and be killed at any instant. */
  cacheDir: string;
  store: ContentStore;
  signal: AbortSignal;
}
