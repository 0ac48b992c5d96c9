// The bare engine on a plain checkout, and what nigari's results are compared with.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'lossless-json';
import { expect } from 'vitest';
import { start } from '../support/cli.ts';
import { toolBin } from '../support/tools.ts';

/** A state's outputs and attributes, without the IDs that are random. Numbers keep their digits. */
export function valuesIn(stateText) {
  const { outputs, resources } = parse(stateText, null, (digits) => `number ${digits}`);
  const instances = resources.flatMap(({ module = '', type, name, instances }) =>
    instances.map(({ index_key = '', attributes: { id: _, ...values } }) => [
      [module, type, name, index_key].join(' '),
      values,
    ]),
  );
  return { outputs, ...Object.fromEntries(instances) };
}

/** Plans and applies the module in `dir`, from the state that is there. */
export async function applyBare({ engine, env }, dir, { tfVarsFiles = [] }) {
  async function run(...args) {
    const result = await start(join(toolBin('engines'), engine), args, { cwd: dir, env }).exited;
    expect(result.code, result.all).toBe(0);
    return result;
  }
  await run('init');
  const varFiles = tfVarsFiles.map((path) => `-var-file=../${path}`);
  const { stdout } = await run('apply', '-auto-approve', '-json', ...varFiles);
  const changes = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === 'planned_change')
    .map(({ change }) => `${change.action} ${change.resource.addr}`);
  return { changes: changes.sort(), state: readFileSync(join(dir, 'terraform.tfstate'), 'utf8') };
}
