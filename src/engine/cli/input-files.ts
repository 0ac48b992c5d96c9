// The files and arguments that give the engine an object's variables, backend and imports.

import * as fs from 'node:fs';
import { join, posix } from 'node:path';
import gte from 'semver/functions/gte.js';
import { isCode } from '../../model/inputs/module.ts';
import { backendFile, type JobInputs, mappedFiles, variablesFile } from '../../model/job.ts';
import type { Import } from '../../model/records/recovery.ts';
import type { DriverSetup } from '../driver.ts';
import { backendOverride, hclString } from './backend.ts';
import type { EngineSession } from './process.ts';
import { variableArgsIn } from './variable-args.ts';

const importsFile = 'nigari_imports.tf';

/** The address is not quoted. It is safe, since the schema accepts nothing but an address there. */
const importBlock = ({ to, id }: Import) => `import {\n  to = ${to}\n  id = ${hclString(id)}\n}\n`;

/** Copies of the variable files, under names that the engine loads by itself, last and in order. */
export function varFileCopies({ inputs, folders }: DriverSetup, prefix: string) {
  return (inputs.varFiles ?? []).map((path, index) => ({
    path: `${prefix}${String(index).padStart(3, '0')}.auto.tfvars${path.endsWith('.json') ? '.json' : ''}`,
    content: inputs.decrypted?.[path] ?? fs.readFileSync(join(folders.workDir, path)),
  }));
}

const copyPrefix = 'zzz_nigari_';

/** The path in the source of the variable file that OpenTofu knows by this name. */
export const copiedVarFile = ({ varFiles }: JobInputs, name: string): string | undefined =>
  name.startsWith(copyPrefix) ? varFiles?.[Number.parseInt(name.slice(copyPrefix.length), 10)] : undefined;

/** Of two files with one name, the later in this list is kept. */
export function writeInputFiles(setup: DriverSetup, moduleDir: string): void {
  const { inputs, folders, object, kubeconfig } = setup;
  const { backend, variables, mainTf, imports, engine } = inputs;
  const override = backendOverride(backend, { namespace: object.namespace, stateDir: folders.stateDir, kubeconfig });
  const files = [
    { path: variablesFile, content: variables },
    { path: 'main.tf', content: mainTf },
    ...mappedFiles(inputs, 'workspace'),
    { path: importsFile, content: imports?.map(importBlock).join('') },
    // OpenTofu needs variables for more than the plan, such as a passphrase in order to read state.
    ...(engine.name === 'tofu' ? varFileCopies(setup, copyPrefix) : []),
    { path: backendFile, content: override },
  ];
  for (const [path, text] of Object.entries(inputs.decrypted ?? {})) setup.place(path, text);
  if (backend.kind === 'local') fs.mkdirSync(folders.stateDir, { recursive: true });
  for (const { path, content } of files) if (content !== undefined) setup.place(join(moduleDir, path), content);
}

export const varFilePaths = ({ dir, varFiles = [], decrypted = {} }: JobInputs) =>
  varFiles.map((path) => (Object.hasOwn(decrypted, path) ? path : posix.relative(`/${dir}`, `/${path}`)));

/**
 * A plan file has no ephemeral values, so the apply reads them again. The engine finds the folder's own variable files and
 * TF_VAR_* itself, and needs the plan's arguments once more. Engines without such variables refuse those.
 */
export function repeatedVariables(inputs: JobInputs, { cwd, env }: EngineSession): string[] {
  const args = [...variableArgsIn(env.TF_CLI_ARGS_plan), ...varFilePaths(inputs).map((path) => `-var-file=${path}`)];
  const since = inputs.engine.name === 'tofu' ? '1.11.0-0' : '1.10.0-0';
  return args.length && gte(inputs.engine.version, since) && codeMatches(cwd, /\bephemeral"?\s*[=:]/) ? args : [];
}

/** Whether any of a module's configuration files has this text, even in a comment. */
export function codeMatches(folder: string, pattern: RegExp): boolean {
  const files = fs.readdirSync(folder).flatMap((name) => (isCode(name) ? join(folder, name) : []));
  return files.some((file) => fs.statSync(file).isFile() && pattern.test(fs.readFileSync(file, 'utf8')));
}
