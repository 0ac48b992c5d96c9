// Lets an object's inputs be resolved as if other objects had other outputs.

import type { Outputs } from '../../model/job.ts';
import type { ObjectName, Terraform } from '../../model/objects.ts';
import { outputsSecret } from '../../plan/outputs.ts';
import type { Changing } from '../graph/upstream.ts';
import { outputsUnknown, type Reader } from '../inputs/reader.ts';

export interface Overlay {
  /** The object whose outputs go into this Secret, if its outputs are replaced. */
  writerOf(secret: ObjectName): Pick<Changing, 'object' | 'outputs'> | undefined;
  outputsOf(owner: Terraform): Promise<Outputs | 'unknown' | undefined>;
}

export const writes = ({ namespace, spec }: Terraform, secret: ObjectName): boolean =>
  namespace === secret.namespace && spec.writeOutputsToSecret?.name === secret.name;

export function withOverlay(reader: Reader, overlay: Overlay): Reader {
  const { home } = reader;
  const data: typeof home.objects.data = async (kind, name) => {
    const writer = kind === 'Secret' ? overlay.writerOf(name) : undefined;
    const outputs = writer && (await overlay.outputsOf(writer.object));
    if (!writer || !outputs) return home.objects.data(kind, name);
    if (outputs === 'unknown') throw outputsUnknown(writer.object);
    return writer.outputs?.destroys ? undefined : outputsSecret(writer.object, outputs);
  };
  return { ...reader, home: { ...home, objects: { ...home.objects, data } }, planned: overlay.outputsOf };
}
