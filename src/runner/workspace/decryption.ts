// Decrypts an object's variable files. Their content is on the disk only for the length of the job.

import type { JobInputs } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import { UserError } from '../../support/errors.ts';
import { isRecord, leavesOf, structureIn } from '../../support/json.ts';
import { isSopsText, sopsDecrypt } from '../../support/sops.ts';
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

/** `sops` keeps the structure of JSON and YAML, and wraps any other file in a JSON document with the one key `data`. */
function decrypt(
  path: string,
  content: string,
  env: Record<string, string>,
): { text: string; isJson: boolean; values: string[] } {
  const document = structureIn(content);
  const isWrapped =
    isRecord(document) && Object.keys(document).sort().join() === 'data,sops' && !path.endsWith('.json');
  const [input, output] = isWrapped ? (['binary', 'binary'] as const) : ([document ? 'json' : 'yaml', 'json'] as const);
  const text = sopsDecrypt(path, { content, input, output, env });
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
  if (!decryption && !terragrunt?.encrypted) return inputs;
  const source = await host.source(inputs.tree);
  const env = { ...baseEnvironment(inputs, host), ...decryption };
  function open(path: string) {
    const entry = source?.tree.get(path);
    const content = new TextDecoder().decode(entry && source?.read(entry.hash));
    const opened = isSopsText(content) ? decrypt(path, content, env) : undefined;
    output.addSecrets(opened?.values ?? []);
    return opened;
  }
  try {
    for (const path of terragrunt?.encrypted ?? []) open(path);
    const decrypted: Record<string, string> = {};
    const paths = varFiles.map((path) => {
      const opened = decryption && open(path);
      if (!opened) return path;
      const clear = `${path}.decrypted${opened.isJson ? '.json' : ''}`;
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
