// Checks across the manifests of one load.

import { idOf, keyOf, type Terraform } from '../model/objects.ts';
import { type Reference, referencesOf, sourceOf } from '../model/spec.ts';
import { cycleFinder, describeCycle } from '../reconcile/graph/cycles.ts';
import { locateFolder } from '../source/folder/folder.ts';
import { messageOf } from '../support/errors.ts';
import type { Finding } from './findings.ts';
import type { Loaded } from './load.ts';
import type { Manifest } from './parse.ts';
import { decryptedSecret } from './parse.ts';
import { baseDirOf } from './paths.ts';

function terraformIn(manifest: Manifest | undefined): Terraform | undefined {
  if (manifest?.content?.kind !== 'Terraform') return undefined;
  const { namespace, name, id, content } = manifest;
  return { namespace, name, uid: id, generation: 1, spec: content.spec, requests: {} };
}

/** A reference to an object outside the files only warns: the object may come from elsewhere. */
export async function checkReferences({ manifests }: Loaded): Promise<Finding[]> {
  const findings: Finding[] = [];
  const written = [...manifests.values()].flatMap((manifest) => {
    const name = terraformIn(manifest)?.spec.writeOutputsToSecret?.name;
    return name ? [idOf('Secret', { namespace: manifest.namespace, name })] : [];
  });
  const known = new Set([...manifests.keys(), ...written]);
  const findCycle = cycleFinder((name) => terraformIn(manifests.get(idOf('Terraform', name))));

  for (const manifest of manifests.values()) {
    const { file, line, id, content, namespace } = manifest;
    const report = (severity: Finding['severity'], message: string) =>
      findings.push({ severity, file, line, object: id, message });
    const object = terraformIn(manifest);
    const secretRef = content && 'spec' in content && 'secretRef' in content.spec ? content.spec.secretRef : undefined;
    const references: Reference[] = object
      ? referencesOf(object)
      : secretRef
        ? [{ kind: 'Secret', namespace, ...secretRef }]
        : [];
    for (const ref of references) {
      const target = idOf(ref.kind, ref);
      if (!ref.optional && !known.has(target)) report('warning', `refers to ${target}, which is not in these files`);
    }
    if (!object) continue;

    const cycle = await findCycle(object);
    if (cycle) report('error', describeCycle(cycle, keyOf(object)));
    try {
      if (!sourceOf(object)) locateFolder(baseDirOf(file), object.spec.path);
    } catch (error) {
      report('error', messageOf(error));
    }
  }
  return findings;
}

/** The machine that checks the files need not be the one that has the keys. */
export const checkEncrypted = ({ manifests }: Loaded): Finding[] =>
  [...manifests.values()].flatMap(({ id, file, line, content }): Finding[] => {
    try {
      if (content?.kind === 'Secret' && content.encrypted) decryptedSecret(id, content.encrypted);
      return [];
    } catch (error) {
      return [{ severity: 'warning', file, line, object: id, message: messageOf(error) }];
    }
  });
