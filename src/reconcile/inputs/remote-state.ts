// The outputs that a module reads through `terraform_remote_state` are inputs, although the engine fetches them. Only
// the engine knows which state a data source means, so an output counts in each dependency that has one of its name.

import type { ModuleFacts } from '../../model/inputs/module.ts';
import { idOf, keyOf, type Terraform } from '../../model/objects.ts';
import { dependenciesOf } from '../../model/spec.ts';
import { secretsAmong } from '../../plan/outputs.ts';
import { parseJson } from '../../support/json.ts';
import { outputsOf, type Reader } from './reader.ts';

/** How many objects are followed up through `spec.dependsOn`, besides the direct dependencies. */
const indirectLimit = 25;

export const readAmong = <T>(outputs: Record<string, T>, names: string[]): Record<string, T> =>
  Object.fromEntries(Object.entries(outputs).filter(([name]) => names.includes('*') || names.includes(name)));

export async function resolveRemoteStates(
  reader: Reader,
  object: Pick<Terraform, 'namespace' | 'name' | 'spec'>,
  { remoteOutputs }: ModuleFacts,
): Promise<{ outputs?: Record<string, unknown>; secrets: string[] }> {
  if (!remoteOutputs) return { secrets: [] };
  const found: [string, unknown][] = [];
  const secrets: string[] = [];
  const inNamespace = (of: typeof object) =>
    dependenciesOf(of).filter(({ namespace }) => namespace === object.namespace);
  // A map's iterator also visits what is added on the way.
  const pending = new Map(inNamespace(object).map((name) => [keyOf(name), name]));
  const limit = pending.size + indirectLimit;
  for (const [key, name] of pending) {
    reader.onRead(idOf('Terraform', name));
    const owner = key === keyOf(object) ? undefined : await reader.home.objects.get(name);
    if (!owner) continue;
    for (const next of inNamespace(owner)) if (pending.size < limit) pending.set(keyOf(next), next);
    const outputs = (await outputsOf(reader, owner)) ?? {};
    // A preview's runner finds out whether that state is read.
    if (outputs === 'unknown') found.push([key, outputs]);
    else {
      const read = readAmong(outputs, remoteOutputs);
      const values = Object.entries(read).map(([output, { value }]) => [output, parseJson(value)]);
      if (values.length) found.push([key, Object.fromEntries(values)]);
      secrets.push(...secretsAmong(read));
    }
  }
  return { outputs: Object.fromEntries(found), secrets };
}
