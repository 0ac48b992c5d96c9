// Reads the controller's settings for runner pods. The API server checks their values when a pod is created, but it
// drops a field that it does not know.
import { InvalidArgumentError } from 'commander';
import { isRecord, structureIn } from '../../../support/json.ts';

const objectWith =
  (fields: string[], example: string) =>
  (text: string): object => {
    const value = structureIn(text);
    if (!isRecord(value)) throw new InvalidArgumentError(`Give a JSON object, such as ${example}.`);
    const unknown = Object.keys(value).find((field) => !fields.includes(field));
    if (unknown === undefined) return value;
    throw new InvalidArgumentError(`It has no field ${JSON.stringify(unknown)}. Give any of ${fields.join(', ')}.`);
  };

const ofBoth = [
  'appArmorProfile',
  'runAsGroup',
  'runAsNonRoot',
  'runAsUser',
  'seLinuxOptions',
  'seccompProfile',
  'windowsOptions',
];

export const resources = objectWith(['requests', 'limits', 'claims'], '{"requests":{"memory":"512Mi"}}');

export const containerSecurity = objectWith(
  [...ofBoth, 'allowPrivilegeEscalation', 'capabilities', 'privileged', 'procMount', 'readOnlyRootFilesystem'],
  '{"runAsUser":null}',
);

export const podSecurity = objectWith(
  [
    ...ofBoth,
    'fsGroup',
    'fsGroupChangePolicy',
    'seLinuxChangePolicy',
    'supplementalGroups',
    'supplementalGroupsPolicy',
    'sysctls',
  ],
  '{"fsGroup":65532}',
);

export const claimSpec = objectWith(
  ['accessModes', 'resources', 'selector', 'storageClassName', 'volumeAttributesClassName'],
  '{"storageClassName":"nfs"}',
);

export function secretNames(name: string, earlier: string[] = []): string[] {
  if (!/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/.test(name))
    throw new InvalidArgumentError('Give the name of one Secret, without a namespace.');
  return [...earlier, name];
}
