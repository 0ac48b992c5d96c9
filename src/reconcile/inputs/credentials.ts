import { type DataObject, idOf } from '../../model/objects.ts';
import type { SourceDefinition } from '../../model/schema/sources.ts';
import type { Reference } from '../../model/spec.ts';
import { UserError } from '../../support/errors.ts';
import type { Objects } from '../ports.ts';

/** The Secret that a source signs in with, if it names one. */
export async function credentialsOf(
  source: Reference,
  { spec: { secretRef } }: SourceDefinition,
  objects: Pick<Objects, 'data'>,
  onRead: (id: string) => void,
): Promise<DataObject | undefined> {
  if (!secretRef) return undefined;
  const name = { namespace: source.namespace, name: secretRef.name };
  onRead(idOf('Secret', name));
  const secret = await objects.data('Secret', name);
  if (!secret)
    throw new UserError(`${idOf(source.kind, source)}: spec.secretRef: ${idOf('Secret', name)} does not exist.`);
  return secret;
}
