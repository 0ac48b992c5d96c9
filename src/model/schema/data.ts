import * as z from 'zod';
import { manifestFields } from './common.ts';

const plain = z.record(z.string(), z.string('must be text: put the value in quotes')).optional();

// Line breaks are what `base64` prints for a long value, and Kubernetes accepts them.
const isBase64 = (value: string) => z.base64().safeParse(value.replace(/[\r\n]/g, '')).success;
const encoded = z.record(z.string(), z.string('must be base64 text').refine(isBase64, 'must be base64')).optional();

const immutable = z.boolean().optional();

export const secretManifest = z.strictObject({
  ...manifestFields,
  type: z.string().optional(),
  data: encoded,
  stringData: plain.refine(
    (values = {}) => Object.values(values).every((text) => !text.startsWith('ENC[AES256_GCM,')),
    'is encrypted, and the sops field is missing',
  ),
  immutable,
});

export const configMapManifest = z.strictObject({ ...manifestFields, data: plain, binaryData: encoded, immutable });
