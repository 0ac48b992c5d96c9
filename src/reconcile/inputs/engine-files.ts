// What the engine is given from Secrets and ConfigMaps besides variables.
import { posix } from 'node:path';
import type { JobInputs } from '../../model/job.ts';
import type { InputSpec } from '../../model/roles.ts';
import { type DataReader, inputFailure } from './data-reader.ts';

export type EngineFiles = Pick<JobInputs, 'files' | 'cliConfig' | 'backendSettings'>;

export async function resolveEngineFiles(spec: InputSpec, data: DataReader): Promise<EngineFiles> {
  const files: JobInputs['files'] = [];
  for (const [index, { secretRef, location, path }] of (spec.fileMappings ?? []).entries()) {
    const content = (await data.open(`fileMappings[${index}]`, 'Secret', secretRef)).take(secretRef.key ?? '')?.encoded;
    files.push({ location, path: posix.join('.', path), content: content ?? '' });
  }

  const settings = new Map<string, string>();
  for (const [index, ref] of (spec.backendConfigsFrom ?? []).entries()) {
    const field = `backendConfigsFrom[${index}]`;
    const source = await data.open(field, ref.kind, ref);
    for (const key of ref.keys?.length ? ref.keys : source.keys) {
      if (!/^[A-Za-z_][\w-]*$/.test(key)) throw inputFailure(field, `"${key}" is not the name of a backend setting`);
      const given = source.take(key);
      if (given) settings.set(key, given.text);
    }
  }

  if (spec.cloud?.token) data.secrets.add(spec.cloud.token);
  return {
    files: files.length ? files : undefined,
    backendSettings: settings.size ? Object.fromEntries(settings) : undefined,
    cliConfig: await cliConfigOf(spec, data),
  };
}

async function cliConfigOf({ cliConfigSecretRef: ref }: InputSpec, data: DataReader): Promise<string | undefined> {
  if (!ref?.name) return undefined;
  const secret = await data.open('cliConfigSecretRef', 'Secret', { ...ref, name: ref.name });
  const [key, ...others] = secret.keys;
  if (!key?.endsWith('.tfrc') || others.length) {
    throw inputFailure('cliConfigSecretRef', 'the Secret must have exactly one key, and its name must end in .tfrc');
  }
  const text = secret.take(key)?.text ?? '';
  for (const [, token = ''] of text.matchAll(/\btoken"?\s*[=:]\s*"([^"]+)"/g)) data.secrets.add(token);
  return text;
}
