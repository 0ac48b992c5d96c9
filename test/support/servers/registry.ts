import { request as send } from 'node:http';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { tempDir, writeFiles } from '../files.ts';
import { debianTool } from '../tools.ts';
import { archiveOf, digestOf, serve, startServer } from './artifacts.ts';

export const login = { username: 'reader', password: 'open-sesame' };
export const basicLogin = `Basic ${btoa(`${login.username}:${login.password}`)}`;
/** The registry takes only bcrypt. */
const htpasswd = 'reader:$2a$04$nigaritestsaltnigariteen4m4NlW5OVR..9BpnCKYVBvTN7zHHi\n';

const fluxLayer = 'application/vnd.cncf.flux.content.v1.tar+gzip';
const imageManifest = 'application/vnd.oci.image.manifest.v1+json';

export const dockerConfig = (auths) => ({ '.dockerconfigjson': JSON.stringify({ auths }) });

/** A real registry on plain HTTP until the test ends. With `auth`, it asks for `login`. */
export async function startRegistry({ auth = false } = {}) {
  const dir = tempDir();
  const config = {
    version: '0.1',
    log: { accesslog: { disabled: true } },
    storage: { filesystem: { rootdirectory: join(dir, 'storage') } },
    http: { addr: '127.0.0.1:0', secret: 'test' },
    ...(auth && { auth: { htpasswd: { realm: 'test', path: join(dir, 'htpasswd') } } }),
  };
  writeFiles(dir, { 'config.yml': stringify(config), htpasswd });
  const args = ['serve', join(dir, 'config.yml')];
  const env = { OTEL_TRACES_EXPORTER: 'none' };
  const host = await startServer(debianTool('docker-registry'), args, env, /listening on (127\.0\.0\.1:\d+)\D/);

  async function call(method, url, body?, type = 'application/octet-stream') {
    const headers = { authorization: basicLogin, 'content-type': type };
    const response = await fetch(new URL(url, `http://${host}`), { method, body, headers });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${url}: ${response.status} ${text}`);
    return response.headers;
  }

  async function pushBlob(repository, mediaType, bytes) {
    const upload = (await call('POST', `/v2/${repository}/blobs/uploads/`)).get('location');
    await call('PUT', `${upload}&digest=${digestOf(bytes)}`, bytes);
    return { mediaType, digest: digestOf(bytes), size: bytes.length };
  }

  async function pushManifest(repository, tag, fields) {
    const body = JSON.stringify({ schemaVersion: 2, ...fields });
    const headers = await call('PUT', `/v2/${repository}/manifests/${tag}`, body, fields.mediaType);
    return { mediaType: fields.mediaType, digest: headers.get('docker-content-digest'), size: body.length };
  }

  /** Pushes layers by media type, and returns the manifest's descriptor. */
  async function pushLayers(repository, tag, byType) {
    const [config, ...layers] = await Promise.all([
      pushBlob(repository, 'application/vnd.cncf.flux.config.v1+json', Buffer.from('{}')),
      ...Object.entries(byType).map(([type, bytes]) => pushBlob(repository, type, bytes)),
    ]);
    return pushManifest(repository, tag, { mediaType: imageManifest, config, layers });
  }

  /** Pushes files as `flux push artifact` does, and returns the manifest's digest. */
  const push = async (repository, tag, files) =>
    (await pushLayers(repository, tag, { [fluxLayer]: archiveOf(files) })).digest;

  return { url: `oci://${host}`, host, push, pushLayers, pushManifest };
}

/** A server in front of another. It passes on each request for which `intercept` returns nothing. */
export function inFrontOf(host, intercept = (_request, _response) => undefined) {
  return serve((request, response) => {
    if (intercept(request, response)) return;
    const onward = send(`http://${host}`, { path: request.url, headers: request.headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    onward.on('error', () => response.destroy()).end();
  });
}
