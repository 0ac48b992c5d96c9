import { join } from 'node:path';
import { isCredential } from '../../model/credentials.ts';
import type { Backend } from '../../model/job.ts';
import { structureIn, toJson } from '../../support/json.ts';

/** A quoted HCL string in which nothing is interpreted. */
export function hclString(text: string): string {
  const escaped = text.replace(/["\\\p{Cc}]/gu, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `"${escaped.replace(/([$%])\{/g, '$1\\u007b')}"`;
}

export const localStatePath = (stateDir: string, workspace: string): string =>
  join(stateDir, ...(workspace === 'default' ? [] : ['terraform.tfstate.d', workspace]), 'terraform.tfstate');

interface Place {
  namespace: string;
  stateDir: string;
  kubeconfig?: { paths: string[]; context: string };
}

/** The override file that selects a backend, or nothing for the module's own. */
export function backendOverride(backend: Backend, place: Place): string | undefined {
  const terraform = (body: string) => `terraform {\n${body}\n}\n`;
  const block = (type: string, settings: Record<string, string>) => {
    const lines = Object.entries(settings).map(([name, value]) => `    ${name} = ${value}\n`);
    return terraform(`  backend "${type}" {\n${lines.join('')}  }`);
  };
  switch (backend.kind) {
    case 'module':
      return undefined;
    case 'custom':
      return terraform(backend.hcl);
    case 'cloud': {
      const { organization, hostname, token, workspaces } = backend;
      const settings = Object.entries({ organization, hostname, token }).flatMap(([name, value]) =>
        value ? `    ${name} = ${hclString(value)}\n` : [],
      );
      const chosen = workspaces.name
        ? `name = ${hclString(workspaces.name)}`
        : `tags = [${(workspaces.tags ?? []).map(hclString).join(', ')}]`;
      return terraform(`  cloud {\n${settings.join('')}    workspaces {\n      ${chosen}\n    }\n  }`);
    }
    case 'local':
      return block('local', {
        path: hclString(localStatePath(place.stateDir, 'default')),
        workspace_dir: hclString(join(place.stateDir, 'terraform.tfstate.d')),
      });
    case 'local-file':
      return block('local', { path: hclString(backend.path), workspace_dir: hclString(backend.workspaces) });
    case 'kubernetes': {
      const labels = Object.entries(backend.labels).map(([name, value]) => `${hclString(name)} = ${hclString(value)}`);
      const outside = backend.inCluster ? place.kubeconfig : undefined;
      const access: Record<string, string> = outside
        ? { config_paths: `[${outside.paths.map(hclString).join(', ')}]`, config_context: hclString(outside.context) }
        : { in_cluster_config: String(backend.inCluster) };
      return block('kubernetes', {
        secret_suffix: hclString(backend.secretSuffix),
        namespace: hclString(place.namespace),
        labels: `{ ${labels.join(', ')} }`,
        ...access,
        ...(backend.configPath && !outside ? { config_path: hclString(backend.configPath) } : {}),
      });
    }
  }
}

export const keepsStateLocally = (backend: Backend): boolean =>
  backend.kind === 'local' ||
  backend.kind === 'local-file' ||
  (backend.kind === 'module' && backend.type === 'local') ||
  (backend.kind === 'custom' && /\bbackend\s+"?local\b/.test(backend.hcl));

/** A credential may be a JSON document, but is always text. */
const isStructure = ([name, value]: [string, string]) => /^\s*[[{]/.test(value) && !isCredential(name);

/** JSON in a form that HCL reads as the same value, and that is still JSON for a setting that takes text. */
function asHcl(value: string): string {
  const structure = structureIn(value);
  return structure === undefined
    ? value
    : toJson(structure).replace(/"(?:[^"\\]|\\.)*"/g, (text) => hclString(JSON.parse(text)));
}

/**
 * The arguments that give `init` a backend's settings. Text goes into a file, where the process list does not show it;
 * a list or a map is left for the engine to parse.
 */
export function backendSettings(settings: Record<string, string>, path: string): { file: string; args: string[] } {
  const entries = Object.entries(settings);
  const file = entries
    .flatMap((entry) => (isStructure(entry) ? [] : `${entry[0]} = ${hclString(entry[1])}\n`))
    .join('');
  const given = [
    ...(file ? [path] : []),
    ...entries.filter(isStructure).map(([name, value]) => `${name}=${asHcl(value)}`),
  ];
  return { file, args: given.map((setting) => `-backend-config=${setting}`) };
}
