// Which workspace of Terraform Cloud or Enterprise an initialised folder uses, and with which token.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dataFile, recordedBackend } from '../cli/init/data-folder.ts';
import type { EngineSession } from '../cli/process.ts';

export interface CloudConfig {
  /** The `cloud` block, or the older `remote` backend. */
  type: 'cloud' | 'remote';
  hostname: string;
  organization: string;
  workspace: string;
  /** Whether it is one of several, by tags or by a prefix. */
  chosen: boolean;
  token?: string;
}

type Folder = Pick<EngineSession, 'cwd' | 'env'>;
type Workspaces = { name?: string | null; prefix?: string | null };

interface CloudSettings {
  hostname?: string;
  organization?: string;
  token?: string;
  workspaces?: Workspaces | Workspaces[];
}

export const isCloudBackend = (type: string | undefined): type is CloudConfig['type'] =>
  type === 'cloud' || type === 'remote';

function readText(file: string | undefined): string {
  try {
    return file ? readFileSync(file, 'utf8') : '';
  } catch {
    return '';
  }
}

/** Nothing, if the folder has another backend. */
export function cloudConfig({ cwd, env }: Folder): CloudConfig | undefined {
  const { type, config: recorded } = recordedBackend(cwd);
  if (!isCloudBackend(type)) return undefined;
  const config: CloudSettings = recorded ?? {};
  const fromEnv = (name: string) => (type === 'cloud' ? env[name] : undefined);
  const hostname = (config.hostname || fromEnv('TF_CLOUD_HOSTNAME') || 'app.terraform.io').toLowerCase();
  const [workspaces] = [config.workspaces].flat();
  const selected = readText(dataFile(cwd, 'environment')).trim();
  return {
    type,
    hostname,
    organization: config.organization || fromEnv('TF_CLOUD_ORGANIZATION') || '',
    workspace: workspaces?.name || (workspaces?.prefix ?? '') + selected,
    chosen: !workspaces?.name,
    token: config.token || tokenFor(hostname, env),
  };
}

/** Looks where the engines do, in their order, except that it asks no credentials helper. */
export function tokenFor(hostname: string, env: Record<string, string>): string | undefined {
  const hostOf = (name: string) => name.slice('TF_TOKEN_'.length).replaceAll('__', '-').replaceAll('_', '.');
  const named = Object.keys(env).find((name) => name.startsWith('TF_TOKEN_') && sameHost(hostOf(name), hostname));
  if (named) return env[named];
  const inHome = [
    '.terraform.d/credentials.tfrc.json',
    '.config/opentofu/credentials.tfrc.json',
    '.tofurc',
    '.terraformrc',
  ];
  const files = env.TF_CLI_CONFIG_FILE
    ? [env.TF_CLI_CONFIG_FILE]
    : inHome.map((path) => env.HOME && join(env.HOME, path));
  return files.map((file) => tokenIn(readText(file), hostname)).find(Boolean);
}

const sameHost = (a: string, b: string) => a.toLowerCase().replace(/:443$/, '') === b.replace(/:443$/, '');

/** Reads `credentials "HOST" { token = "…" }` from a CLI configuration, in HCL or JSON. */
export function tokenIn(text: string, hostname: string): string | undefined {
  const code = text.replace(/("(?:[^"\\\n]|\\.)*")|(?:#|\/\/).*|\/\*[\s\S]*?\*\//g, '$1');
  const blocks = [...code.matchAll(/"([^"\s]+)"\s*[:=]?\s*\{[^{}]*?\btoken"?\s*[:=]\s*"([^"]*)"/g)];
  return blocks.findLast(([, host = '']) => sameHost(host, hostname))?.[2];
}
