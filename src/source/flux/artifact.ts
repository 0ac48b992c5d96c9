import { UserError } from '../../support/errors.ts';
import { proxyHint } from '../../support/http/request.ts';
import { httpUrl, shownUrl } from '../../support/http/url.ts';
import { downloadArchive } from '../archive/download.ts';
import { cachedTree } from '../fetch/cache.ts';
import { algorithmOf } from '../fetch/digest.ts';
import type { ArtifactDefinition, FetchOptions } from '../fetch/options.ts';
import { httpGet } from '../http.ts';
import type { Fetched } from '../tree.ts';

/** Fetches what source-controller has made of a source. It has already left out the ignored files. */
export async function fetchArtifact(spec: ArtifactDefinition['spec'], options: FetchOptions): Promise<Fetched> {
  const { digest, revision } = spec;
  algorithmOf(digest, "The artifact's digest", 'Run source-controller with --artifact-digest-algo=sha256.');
  const url = httpUrl(spec.url);
  if (!url) throw new UserError("The artifact's URL is not an HTTP URL. Check status.artifact of the source.");

  const download = () =>
    downloadArchive(options, digest, shownUrl(url), async (limits) => {
      const reply = await httpGet(url, { signal: options.signal, ...limits });
      if (reply.status === 200) return;
      const fix = 'source-controller makes its artifacts again after a restart. If this persists, read its log.';
      throw new UserError(`${shownUrl(url)} answered with HTTP ${reply.status}. ${fix}${proxyHint(reply)}`);
    });
  const tree = await cachedTree(options, ['Artifact', url.href, digest], download);
  return { revision, tree };
}
