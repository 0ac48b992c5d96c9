// Which engine wrote a state. Both put their version under `terraform_version`, and neither gives its name.
import lt from 'semver/functions/lt.js';
import valid from 'semver/functions/valid.js';
import { type EngineName, registries } from '../../model/inputs/engine.ts';

export interface Writer {
  lineage?: string;
  version?: string;
  /** Where the state shows it. */
  name?: EngineName;
  /** Where only the file's layout points to it, which another program may have changed. */
  likely?: EngineName;
}

interface StateFile {
  lineage?: string;
  terraform_version?: string;
  encrypted_data?: string;
  resources?: { provider?: string; instances?: { identity_schema_version?: number }[] }[];
}

/** `isSpelledOut` tells the provider addresses whose host is the module's choice, and so says nothing of the engine. */
export function writerOf(text: string, isSpelledOut: (address: string) => boolean = () => false): Writer {
  const state: StateFile = JSON.parse(text);
  const { lineage, resources = [] } = state;
  if (state.encrypted_data) return { lineage, name: 'tofu' };
  const version = valid(state.terraform_version) ?? undefined;
  // OpenTofu's first release was 1.6.
  if (version && lt(version, '1.6.0-0')) return { lineage, version, name: 'terraform' };

  const addresses = resources.flatMap(({ provider = '' }) => /provider\["([^"]+)"\]/.exec(provider)?.[1] ?? []);
  const implied = [...new Set(addresses)].filter((address) => !isSpelledOut(address));
  const [name, other] = (['tofu', 'terraform'] as const).filter((engine) =>
    implied.some((address) => address.startsWith(`${registries[engine]}/`)),
  );
  return {
    lineage,
    version,
    name: other ? undefined : name,
    likely: version ? byLayout(text, version, state) : undefined,
  };
}

function byLayout(text: string, version: string, { resources = [] }: StateFile): EngineName | undefined {
  const instances = resources.flatMap((resource) => resource.instances ?? []);
  // From 1.12, Terraform gives every instance this field.
  if (!lt(version, '1.12.0-0') && instances.length)
    return instances.some((instance) => instance.identity_schema_version === undefined) ? 'tofu' : undefined;
  // Terraform always indents. OpenTofu does not from 1.8, except for local state from 1.12.
  if (lt(version, '1.8.0')) return undefined;
  if (text.startsWith('{"')) return 'tofu';
  return lt(version, '1.12.0-0') ? 'terraform' : undefined;
}
