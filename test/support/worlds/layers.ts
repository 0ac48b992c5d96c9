// The three linked modules of examples/layers.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { repoRoot } from '../tools.ts';
import { terraform, vars } from './manifests.ts';

const example = (layer) => readFileSync(join(repoRoot, 'examples/layers', layer, 'main.tf'), 'utf8');
export const layers = {
  'net/main.tf': example('network'),
  'data/main.tf': example('data'),
  'app/main.tf': example('app'),
};

export const writes = (name) => ({ writeOutputsToSecret: { name } });
export const reads = (name) => ({ dependsOn: [{ name }], varsFrom: [{ kind: 'Secret', name }] });
export const objects = (range, spec = {}, of = {}) => [
  terraform('net', { vars: vars({ range }), ...writes('net'), ...spec, ...of.net }),
  terraform('data', { ...reads('net'), ...writes('data'), ...spec, ...of.data }),
  terraform('app', { ...reads('data'), ...spec, ...of.app }),
];
