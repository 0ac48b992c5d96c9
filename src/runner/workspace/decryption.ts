// Decrypts an object's variable files. Their content is on the disk only for the length of the job.

import { basename, join } from 'node:path';
import type { JobInputs } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import { UserError } from '../../support/errors.ts';
import { isRecord, leavesOf, structureIn } from '../../support/json.ts';
import { isSopsText, SopsMissing, sopsDecrypt } from '../../support/sops.ts';
import type { Services } from '../services.ts';
import { baseEnvironment } from './environment.ts';

/** The values in a variable file, without parsing it: quoted strings, the lines of heredocs, and numbers. */
export function valuesInTfvars(text: string): string[] {
  const token =
    /(?:#|\/\/).*|\/\*[\s\S]*?\*\/|<<-?([\w-]+)\r?\n([\s\S]*?)^\s*\1\s*$|"((?:[^"\\\n]|\\.)*)"(\s*[=:])?|(?<![\w-])(-?\d[\d.]*)/gm;
  const unescaped = (quoted: string) =>
    quoted
      .replace(/([$%])\1\{/g, '$1{')
      .replace(/\\(?:(u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/g, (_, code?: string, char = '') =>
        code
          ? String.fromCodePoint(Number.parseInt(code.slice(1), 16))
          : ({ n: '\n', r: '\r', t: '\t' }[char as string] ?? char),
      );
  return [...text.matchAll(token)].flatMap(([, , heredoc, quoted, isKey, digits]) => {
    if (quoted !== undefined) return isKey ? [] : unescaped(quoted);
    return heredoc?.replace(/^[ \t]+/gm, '').trim() ?? digits ?? [];
  });
}

const textFormatOf = (content: string) =>
  /^sops_mac=/m.test(content) ? 'dotenv' : /^\[sops\]/m.test(content) ? 'ini' : 'yaml';

/** `sops` keeps the structure of JSON, YAML, dotenv and INI, and wraps any other file in a JSON document with the one key `data`. */
function decrypt(
  path: string,
  content: string,
  env: Record<string, string>,
): { text: string; isJson: boolean; values: string[] } {
  const document = structureIn(content);
  const isWrapped =
    isRecord(document) && Object.keys(document).sort().join() === 'data,sops' && !path.endsWith('.json');
  const input = isWrapped ? 'binary' : document ? 'json' : textFormatOf(content);
  const text = sopsDecrypt(path, { content, input, output: isWrapped ? 'binary' : 'json', env });
  const structure = structureIn(text);
  return {
    text,
    isJson: structure !== undefined,
    values: structure === undefined ? valuesInTfvars(text) : leavesOf(structure),
  };
}

/** The inputs with decrypted files in place of encrypted ones. From here on, their values are masked. */
export async function withDecrypted({ host, output }: Services, inputs: JobInputs): Promise<JobInputs> {
  const { decryption, varFiles = [], terragrunt } = inputs;
  if (!decryption && !terragrunt?.encrypted && !terragrunt?.encryptedEndings) return inputs;
  const source = await host.source(inputs.tree);
  const env = { ...baseEnvironment(inputs, host), ...decryption };
  function open(path: string) {
    const entry = source?.tree.get(path);
    const content = new TextDecoder().decode(entry && source?.read(entry.hash));
    const opened = isSopsText(content) ? decrypt(path, content, env) : undefined;
    output.addSecrets(opened?.values ?? []);
    return opened;
  }
  /** Terragrunt has the same keys, so it has not read a file that these do not open. */
  function tryToOpen(path: string): void {
    try {
      open(path);
    } catch (error) {
      if (error instanceof SopsMissing || !(error instanceof UserError)) throw error;
    }
  }
  try {
    for (const path of terragrunt?.encrypted ?? []) open(path);
    for (const [path, { kind }] of source?.tree ?? [])
      if (kind === 'file' && terragrunt?.encryptedEndings?.some((ending) => path.endsWith(ending))) tryToOpen(path);
    const decrypted: Record<string, string> = {};
    const paths = varFiles.map((path, index) => {
      const opened = decryption && open(path);
      if (!opened) return path;
      // Outside the working folder, from where Terragrunt would copy it.
      const clear = join(host.privateDir, `${index}-${basename(path)}.decrypted${opened.isJson ? '.json' : ''}`);
      decrypted[clear] = opened.text;
      return clear;
    });
    // Terragrunt decrypts for itself, and needs the keys.
    const phaseEnv = terragrunt ? { ...decryption, ...inputs.phaseEnv } : inputs.phaseEnv;
    return { ...inputs, varFiles: inputs.varFiles && paths, decrypted, phaseEnv };
  } catch (error) {
    throw error instanceof UserError ? new Failure('VarsGenerationFailed', error.message) : error;
  }
}
