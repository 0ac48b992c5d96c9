// Reads states and source artifacts for `nigari migrate --check`.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { type StateSecret, stateInSecrets } from '../../engine/stored/kubernetes.ts';
import { writerOf } from '../../engine/stored/writer.ts';
import { idOf, type Terraform } from '../../model/objects.ts';
import { sourceOf } from '../../model/spec.ts';
import { versionFileFor } from '../../reconcile/inputs/version-file.ts';
import { archiveLimits, readArchive } from '../../source/archive/archive.ts';
import { openContentStore } from '../../source/content-store.ts';
import { httpGet } from '../../source/http.ts';
import { type SourceView, viewOf } from '../../source/tree.ts';
import { readBody } from '../../support/http/body.ts';
import type { Api } from '../api/api.ts';
import { kinds, sourceKinds } from '../api/kinds.ts';
import type { EngineFacts } from './engine-forecast.ts';

/** A Service has no address outside the cluster, but the API server passes a request on to it. */
async function downloadArtifact(api: Api, url: URL, signal: AbortSignal): Promise<Buffer> {
  const [, service, namespace] = /^([^.]+)\.([^.]+)\.svc(\.|$)/.exec(url.hostname) ?? [];
  const proxy = `/api/v1/namespaces/${namespace}/services/${service}:${url.port || 80}/proxy${url.pathname}`;
  const maxBytes = archiveLimits.downloadBytes;
  if (!service) return (await httpGet(url, { signal, maxBytes })).body;
  return readBody(await api.open('GET', proxy, { accept: '*/*', signal }), url, maxBytes);
}

/** What cannot be read is left out, and the forecast says so. */
export function engineFactsReader(api: Api) {
  const dir = mkdtempSync(join(tmpdir(), 'nigari-migrate-'));
  const store = openContentStore(dir);
  const views = new Map<string, Promise<SourceView | undefined>>();

  async function fetchView(object: Terraform): Promise<SourceView | undefined> {
    const [ref, kind] = [sourceOf(object), object.spec.sourceRef?.kind];
    const source =
      ref &&
      kind &&
      (await api.get<{ status?: { artifact?: { url?: string } } }>({ ...kinds, ...sourceKinds }[kind], ref));
    const url = source?.status?.artifact?.url;
    if (!url) return undefined;
    const signal = AbortSignal.timeout(30_000);
    return viewOf(await readArchive(await downloadArtifact(api, new URL(url), signal), store, signal), store.read);
  }

  function viewFor(object: Terraform): Promise<SourceView | undefined> {
    const ref = sourceOf(object);
    const id = ref ? idOf(ref.kind, ref) : '';
    const view = views.get(id) ?? fetchView(object).catch(() => undefined);
    views.set(id, view);
    return view;
  }

  async function writerIn(namespace: string, secret: string) {
    return writerOf(await stateInSecrets(secret, (name) => api.get<StateSecret>(kinds.Secret, { namespace, name })));
  }

  return {
    async read(object: Terraform, stateSecret: string | undefined): Promise<EngineFacts> {
      const { spec, namespace } = object;
      const view = await viewFor(object);
      return {
        writer: stateSecret ? await writerIn(namespace, stateSecret).catch(() => undefined) : undefined,
        source: view && { versionFile: versionFileFor(spec, view, posix.join('/', spec.path ?? '')) },
      };
    },
    close: () => rmSync(dir, { recursive: true, force: true }),
  };
}
