// The Secrets that a source names.
import type { SourceDefinition } from '../../model/schema/sources.ts';

type Role = 'secret' | 'certSecret' | 'proxySecret' | 'verifySecret';

/** The data of each Secret, by what it is for. As strings, the values are in base64. */
export type SourceSecrets<Value = Buffer> = Partial<Record<Role, Record<string, Value>>>;

export function secretRefsOf({ kind, spec }: SourceDefinition): { role: Role; field: string; name: string }[] {
  const all = [
    ['secret', 'secretRef', spec.secretRef],
    ['certSecret', 'certSecretRef', kind === 'GitRepository' ? undefined : spec.certSecretRef],
    ['proxySecret', 'proxySecretRef', spec.proxySecretRef],
    ['verifySecret', 'verify.secretRef', kind === 'Bucket' ? undefined : spec.verify?.secretRef],
  ] as const;
  return all.flatMap(([role, field, ref]) => (ref ? [{ role, field, name: ref.name }] : []));
}

export function decodeSecrets(secrets: SourceSecrets<string>): SourceSecrets {
  const decode = (data: Record<string, string>) =>
    Object.fromEntries(Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64')]));
  return Object.fromEntries(Object.entries(secrets).map(([role, data]) => [role, decode(data)]));
}

/** A value that is text, without the BOM and carriage returns that an editor may have left. */
export const textOf = (value: Buffer | undefined): string => new TextDecoder().decode(value).replaceAll('\r\n', '\n');
