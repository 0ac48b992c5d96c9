// Picks the fetcher for a source. Each is loaded on first use, so that a Git user does not pay for an S3 client.
import { parseDuration, timerDelay } from '../model/duration.ts';
import { UserError } from '../model/errors.ts';
import type { SourceDefinition } from '../model/schema/sources.ts';
import type { ContentStore } from './content-store.ts';
import type { Fetched } from './tree.ts';

/** A tar.gz that Flux's source-controller serves, as a source's `status.artifact` describes it. */
export type ArtifactDefinition = { kind: 'Artifact'; spec: { url: string; digest: string; revision: string } };

export interface FetchOptions {
  secret?: Record<string, Buffer>;
  /** Whether the source may use this machine's files and credentials. */
  trustHost: boolean;
  /** Belongs to this one source. Processes may share it and be killed at any instant. */
  cacheDir: string;
  store: ContentStore;
  signal: AbortSignal;
}

const defaultTimeoutMs = 60_000;

/** Fetches a source into the store. If `signal` aborts, the call rejects with its reason. */
export async function fetchSource(
  definition: SourceDefinition | ArtifactDefinition,
  options: FetchOptions,
): Promise<Fetched> {
  const { kind, spec } = definition;
  const timeoutMs = (kind !== 'Artifact' && parseDuration(spec.timeout)) || defaultTimeoutMs;
  switch (kind) {
    case 'GitRepository': {
      const { fetchGit } = await import('./git/fetch.ts');
      const { secret, trustHost, cacheDir, store, signal } = options;
      return fetchGit({ ...spec, secret, trustHost, timeoutMs }, cacheDir, store, signal);
    }
    case 'OCIRepository': {
      const { fetchOci } = await import('./oci/fetch.ts');
      return withDeadline(
        fetchOci,
        spec,
        options,
        timeoutMs,
        'Check that the registry is reachable, or raise timeout.',
      );
    }
    case 'Bucket': {
      const { fetchBucket } = await import('./bucket/fetch.ts');
      return withDeadline(fetchBucket, spec, options, timeoutMs, 'Check that endpoint is reachable, or raise timeout.');
    }
    case 'Artifact': {
      const { fetchArtifact } = await import('./artifact.ts');
      const fix = 'Check that network policies let nigari reach source-controller.';
      return withDeadline(fetchArtifact, spec, options, timeoutMs, fix);
    }
  }
}

async function withDeadline<Spec>(
  fetcher: (spec: Spec, options: FetchOptions) => Promise<Fetched>,
  spec: Spec,
  options: FetchOptions,
  timeoutMs: number,
  fix: string,
): Promise<Fetched> {
  options.signal.throwIfAborted();
  const stop = new AbortController();
  const abort = () => stop.abort(options.signal.reason);
  options.signal.addEventListener('abort', abort);
  const expire = () => stop.abort(new UserError(`The fetch timed out after ${timeoutMs / 1000}s. ${fix}`));
  const timer = setTimeout(expire, timerDelay(timeoutMs));
  try {
    return await fetcher(spec, { ...options, signal: stop.signal });
  } catch (error) {
    stop.signal.throwIfAborted();
    throw error;
  } finally {
    clearTimeout(timer);
    options.signal.removeEventListener('abort', abort);
    // Ends the requests that a failure left under way.
    stop.abort();
  }
}
