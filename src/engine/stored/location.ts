// Where a state is, in a form that can be compared between objects. No credential goes into it.

import { join, posix, resolve } from 'node:path';
import { isCredential } from '../../model/credentials.ts';
import type { SeenState } from '../../model/records/recovery.ts';
import { realPath } from '../../support/files/real-path.ts';
import { sha256 } from '../../support/hash.ts';
import { canonicalJson } from '../../support/json.ts';

export interface BackendInUse {
  type?: string;
  /** As `init` has recorded it. */
  config?: Record<string, unknown>;
  workspace: string;
  cwd: string;
  env: Record<string, string>;
}

/** What names a state in its backend, and what names the server. Other settings only say how to get there. */
type Parts = { name: unknown[]; server?: unknown[] };
/** A setting, or else the first of the environment variables that the backend reads in its place. */
type Setting = (name: string, ...variables: string[]) => string;

const withoutSecrets = (address: string) =>
  address.replace(
    /(?<=\/\/)[^/]*@|(?<=[?&])[\w-]*(token|secret|pass|key|sig|auth|credential)[\w-]*=[^&]*|password\s*=\s*('(\\.|[^'])*'|\S*)/gis,
    '',
  );

function remoteWorkspace(setting: Setting, { config = {}, workspace }: BackendInUse): Parts {
  const [chosen] = [config.workspaces].flat() as ({ name?: string; prefix?: string } | undefined)[];
  return {
    name: [setting('organization', 'TF_CLOUD_ORGANIZATION'), chosen?.name || (chosen?.prefix ?? '') + workspace],
    server: [setting('hostname', 'TF_CLOUD_HOSTNAME') || 'app.terraform.io'],
  };
}

/** The name of a workspace's state in its bucket. */
export const s3Key = (key: string, workspace: string, config: BackendInUse['config']): string =>
  workspace === 'default' ? key : posix.join(String(config?.workspace_key_prefix ?? 'env:'), workspace, key);

const backends: Record<string, (setting: Setting, backend: BackendInUse) => Parts> = {
  local(setting, { workspace, cwd }) {
    const named = join(setting('workspace_dir') || 'terraform.tfstate.d', workspace, 'terraform.tfstate');
    return { name: [realPath(resolve(cwd, workspace === 'default' ? setting('path') || 'terraform.tfstate' : named))] };
  },
  s3(setting, { workspace, config }) {
    const endpoint = Reflect.get(Object(config?.endpoints), 's3');
    return {
      name: [setting('bucket'), posix.join(s3Key(setting('key'), workspace, config))],
      server: [endpoint ?? setting('endpoint', 'AWS_ENDPOINT_URL_S3', 'AWS_S3_ENDPOINT', 'AWS_ENDPOINT_URL')],
    };
  },
  gcs: (setting, { workspace }) => ({ name: [setting('bucket'), posix.join('/', setting('prefix'), workspace)] }),
  azurerm: (setting, { workspace }) => ({
    name: [setting('storage_account_name'), setting('container_name'), setting('key'), workspace],
  }),
  kubernetes: (setting, { workspace }) => ({
    name: [setting('namespace', 'KUBE_NAMESPACE') || 'default', `${workspace}-${setting('secret_suffix')}`],
    server: [setting('host', 'KUBE_HOST'), setting('config_context', 'KUBE_CTX')],
  }),
  consul: (setting, { workspace }) => ({
    name: [setting('path'), workspace],
    server: [withoutSecrets(setting('address', 'CONSUL_HTTP_ADDR'))],
  }),
  http(setting) {
    const address = withoutSecrets(setting('address', 'TF_HTTP_ADDRESS'));
    return { name: [address.replace(/^\w+:\/\/[^/]*/, '')], server: [address] };
  },
  pg: (setting, { workspace, env }) => ({
    name: [
      setting('schema_name', 'PG_SCHEMA_NAME') || 'terraform_remote_state',
      setting('table_name') || 'states',
      workspace,
    ],
    server: [withoutSecrets(setting('conn_str', 'PG_CONN_STR')), env.PGHOST, env.PGDATABASE],
  }),
  cloud: remoteWorkspace,
  remote: remoteWorkspace,
};

export function locationOf(backend: BackendInUse): Pick<SeenState, 'location' | 'server'> {
  const { type = 'local', config = {}, workspace, env } = backend;
  const setting: Setting = (name, ...variables) =>
    String(config[name] ?? variables.map((variable) => env[variable]).find(Boolean) ?? '');
  const plain = Object.entries(config).filter(
    ([name, value]) => typeof value === 'string' && !isCredential(name) && !name.includes('secret'),
  );
  const { name, server = [] } = backends[type]?.(setting, backend) ?? { name: [Object.fromEntries(plain), workspace] };
  const hash = (parts: unknown[]) => sha256(canonicalJson([type === 'remote' ? 'cloud' : type, ...parts])).slice(0, 16);
  return { location: hash(name), server: hash(server) };
}
