// Picks the fetcher for a source. Each is loaded on first use, so that a Git user does not pay for an S3 client.

import type { SourceDefinition } from '../../model/schema/sources.ts';
import { withDeadline } from '../../support/deadline.ts';
import { parseDuration } from '../../support/time.ts';
import { includesOf } from '../include/files.ts';
import type { Fetched } from '../tree.ts';
import { proxyIn } from './connection.ts';
import type { ArtifactDefinition, FetchOptions } from './options.ts';

const defaultTimeoutMs = 60_000;

/** Fetches a source into the store. If `signal` aborts, the call rejects with its reason. */
export async function fetchSource(
  definition: SourceDefinition | ArtifactDefinition,
  options: FetchOptions,
): Promise<Fetched> {
  const { kind, spec } = definition;
  const timeoutMs = (kind !== 'Artifact' && parseDuration(spec.timeout)) || defaultTimeoutMs;
  const inTime = <Spec>(fetcher: (spec: Spec, options: FetchOptions) => Promise<Fetched>, of: Spec, fix: string) =>
    withDeadline({ signal: options.signal, timeoutMs, what: 'The fetch', fix }, (signal) =>
      fetcher(of, { ...options, signal }),
    );
  switch (kind) {
    case 'GitRepository': {
      const { fetchGit } = await import('../git/fetch.ts');
      const { secret, proxySecret, verifySecret = {}, trustHost, cacheDir, store, signal } = options;
      const resolved = {
        proxy: proxySecret && proxyIn(proxySecret),
        verify: spec.verify && { mode: spec.verify.mode, keys: verifySecret },
        include: includesOf(spec, options.included),
      };
      return fetchGit({ ...spec, ...resolved, secret, trustHost, timeoutMs }, cacheDir, store, signal);
    }
    case 'OCIRepository': {
      const { fetchOci } = await import('../oci/fetch.ts');
      return inTime(fetchOci, spec, 'Check that the registry is reachable, or raise timeout.');
    }
    case 'Bucket': {
      const { fetchBucket } = await import('../bucket/fetch.ts');
      return inTime(fetchBucket, spec, 'Check that endpoint is reachable, or raise timeout.');
    }
    case 'Artifact': {
      const { fetchArtifact } = await import('../flux/artifact.ts');
      return inTime(fetchArtifact, spec, 'Check that network policies let nigari reach source-controller.');
    }
  }
}
