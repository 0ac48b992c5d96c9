// Leaves out of a provider's schemas the types that a plan does not use. The engine takes a second to read the
// 2,000 types of a large provider, and fails if one that it needs is missing.

import { BinaryReader } from '@bufbuild/protobuf/wire';
import type { Schemas } from './ask-provider.ts';

/** The call for all schemas, in each version of the protocol. The answer about identities is small. */
const listsTypes = /\/(GetSchema|GetProviderSchema)$/;
/** The fields `resource_schemas` and `data_source_schemas`. Each entry begins with the name of its type. */
const fieldsByType = [2, 3];
/** A flag for compression, and the message's length. */
const headerBytes = 5;

function narrowedMessage(message: Buffer, isUsed: (type: string) => boolean): Buffer {
  const reader = new BinaryReader(message.subarray(headerBytes));
  const kept: Uint8Array[] = [];
  while (reader.pos < reader.len) {
    const start = reader.pos;
    const [field, wireType] = reader.tag();
    if (!fieldsByType.includes(field)) reader.skip(wireType);
    else if (!isUsed(typeOf(reader.bytes()))) continue;
    kept.push(message.subarray(headerBytes + start, headerBytes + reader.pos));
  }
  const narrowed = Buffer.concat([Buffer.alloc(headerBytes), ...kept]);
  narrowed.writeUInt32BE(narrowed.length - headerBytes, 1);
  return narrowed;
}

function typeOf(entry: Uint8Array): string {
  const reader = new BinaryReader(entry);
  reader.tag();
  return reader.string();
}

export function narrowed({ protocol, answers }: Schemas, isUsed: (type: string) => boolean): Schemas {
  const entries = Object.entries(answers).map(([path, { status, body }]) => [
    path,
    {
      status,
      body: listsTypes.test(path) ? narrowedMessage(Buffer.from(body, 'base64'), isUsed).toString('base64') : body,
    },
  ]);
  return { protocol, answers: Object.fromEntries(entries) };
}
