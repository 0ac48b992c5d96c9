// Names a state by the settings that its backend and a `terraform_remote_state` have in common.

import { posix } from 'node:path';
import { sha256 } from '../../support/hash.ts';
import type { Static } from './values.ts';
import { absolute, fieldOf, knownText } from './values.ts';

interface Naming {
  /** All of these have to be known. */
  required: string[];
  /** These have to be equal too, where they are given. */
  optional: string[];
}

const remote = { required: ['organization', 'workspaces.name'], optional: ['hostname'] };

const namings: Record<string, Naming> = {
  s3: { required: ['bucket', 'key'], optional: ['endpoint', 'endpoints.s3', 'workspace_key_prefix'] },
  gcs: { required: ['bucket'], optional: ['prefix'] },
  azurerm: { required: ['storage_account_name', 'container_name', 'key'], optional: [] },
  consul: { required: ['path'], optional: ['address'] },
  http: { required: ['address'], optional: [] },
  kubernetes: { required: ['secret_suffix'], optional: ['namespace', 'host', 'config_context'] },
  pg: { required: ['conn_str'], optional: ['schema_name', 'table_name'] },
  remote,
  cloud: remote,
};

/** The file of a local backend, from the module's folder unless it is absolute. */
export const localFileOf = (config: Static | undefined): string | undefined =>
  knownText(fieldOf(config, 'path') ?? 'terraform.tfstate');

/** A hash that is equal for one state. Nothing, unless the code proves which state it is. `dir` is where the engine runs. */
export function statePlace(type: string, config: Static | undefined, dir: string): string | undefined {
  const hash = (...parts: unknown[]) => sha256(JSON.stringify(parts)).slice(0, 16);
  if (type === 'local') {
    const file = localFileOf(config);
    return file === undefined ? undefined : hash(type, posix.resolve(absolute(dir), file));
  }
  const naming = Object.hasOwn(namings, type) ? namings[type] : undefined;
  const setting = (name: string) => fieldOf(config, ...name.split('.'));
  const values =
    naming && [...naming.required.map(setting), ...naming.optional.map((name) => setting(name) ?? '')].map(knownText);
  return values?.every((value) => value !== undefined) ? hash(type === 'cloud' ? 'remote' : type, values) : undefined;
}
