// Checks across the manifests of one load.

import { idOf, keyOf, type Terraform } from '../model/objects.ts';
import { externalArtifactAdvice } from '../model/schema/source-issues.ts';
import type { SourceDefinition } from '../model/schema/sources.ts';
import { type Reference, referencesOf, sourceOf } from '../model/spec.ts';
import { cycleFinder, describeCycle } from '../reconcile/graph/cycles.ts';
import { secretRefsOf } from '../source/fetch/secrets.ts';
import { locateFolder } from '../source/folder/folder.ts';
import { includeCycle, includedNames } from '../source/include/cycle.ts';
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

function sourceIn(manifest: Manifest | undefined): SourceDefinition | undefined {
  const { content } = manifest ?? {};
  return content?.kind === 'GitRepository' || content?.kind === 'OCIRepository' || content?.kind === 'Bucket'
    ? content
    : undefined;
}

/** The objects that a Terraform object or a source reads. */
export function referencesIn(manifest: Manifest): Reference[] {
  const [object, source, { namespace }] = [terraformIn(manifest), sourceIn(manifest), manifest];
  if (!source) return object ? referencesOf(object) : [];
  return [
    ...secretRefsOf(source).map(({ name }) => ({ kind: 'Secret', namespace, name })),
    ...includedNames(source).map((name) => ({ kind: 'GitRepository', namespace, name })),
  ];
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
    const report = (severity: Finding['severity'], message: string, rest?: Pick<Finding, 'clusterOnly'>) =>
      findings.push({ severity, file, line, object: id, message, ...rest });
    const object = terraformIn(manifest);
    for (const ref of referencesIn(manifest)) {
      const target = idOf(ref.kind, ref);
      if (ref.optional || known.has(target) || ref.kind === 'ExternalArtifact') continue;
      report('warning', `refers to ${target}, which is not in these files`);
    }
    const owner = content?.kind === 'TerraformSet' ? content : object;
    if (owner?.spec.sourceRef?.kind === 'ExternalArtifact')
      report('warning', externalArtifactAdvice, { clusterOnly: true });
    const includesOf = (name: string) =>
      includedNames(sourceIn(manifests.get(idOf('GitRepository', { namespace, name }))));
    const included = content?.kind === 'GitRepository' && includeCycle(manifest.name, includesOf);
    if (included) report('error', included);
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
