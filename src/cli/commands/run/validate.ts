import { displayName, formatFinding } from '../../../manifest/findings.ts';
import { loadManifests } from '../../../manifest/load.ts';
import type { GivenPaths } from '../../../manifest/paths.ts';
import { givenPaths } from '../../../manifest/paths.ts';
import { checkEncrypted, checkReferences } from '../../../manifest/references.ts';
import { checkRules } from '../../../manifest/rules.ts';
import { type GlobalOptions, onCluster } from '../../options.ts';
import { printResult } from '../../output/print.ts';

export async function validate(options: GlobalOptions & GivenPaths): Promise<number> {
  const loaded = loadManifests(await givenPaths(options));
  let findings = [
    ...loaded.findings,
    ...(await checkReferences(loaded)),
    ...(await checkRules(loaded)),
    ...checkEncrypted(loaded),
  ];
  if (onCluster(options))
    findings = await (await import('./on-cluster.ts')).validateOnCluster(options, loaded, findings);
  findings = findings.map(({ clusterOnly, encrypted, ...finding }) => ({
    ...finding,
    file: displayName(finding.file),
  }));
  const errors = findings.filter(({ severity }) => severity === 'error');
  const warnings = findings.filter(({ severity }) => severity === 'warning');
  const objects = [...loaded.manifests.keys()];
  const counted = (items: unknown[], noun: string) => `${items.length} ${noun}${items.length === 1 ? '' : 's'}`;
  printResult(options, { valid: !errors.length, objects, errors, warnings }, () =>
    [
      ...findings.map((finding) => `${finding.severity}: ${formatFinding(finding)}`),
      `${counted(objects, 'object')}, ${counted(errors, 'error')}, ${counted(warnings, 'warning')}.`,
    ].join('\n'),
  );
  return errors.length ? 1 : 0;
}
