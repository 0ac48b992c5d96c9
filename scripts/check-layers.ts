// Checks that each folder of src/ imports only from the folders that are listed for it. Tests may import anything.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const pure = ['support', 'model', 'plan'];
const loop = [...pure, 'source', 'reconcile'];
const home = [
  ...loop,
  'app',
  'archive',
  'client',
  'engine',
  'manifest',
  'module',
  'pull-requests',
  'runner',
  'server',
  'sets',
];

const mayImport: Record<string, string[]> = {
  support: [],
  masking: ['support'],
  template: ['support'],
  model: ['support'],
  plan: ['support', 'model'],
  source: ['support', 'model'],
  module: ['support', 'model', 'source'],
  engine: pure,
  runner: [...pure, 'engine', 'masking', 'module', 'source'],
  reconcile: [...pure, 'masking', 'module', 'source', 'template'],
  client: pure,
  archive: [...pure, 'client', 'engine', 'source'],
  manifest: loop,
  notify: loop,
  telemetry: loop,
  sets: [...loop, 'manifest', 'module'],
  'pull-requests': [...loop, 'manifest', 'sets'],
  server: [...pure, 'archive', 'client', 'pull-requests'],
  app: [...loop, 'notify', 'pull-requests', 'server', 'sets', 'telemetry'],
  embedded: home,
  kubernetes: home,
  cli: [...home, 'embedded', 'kubernetes'],
};

/** These do no I/O, so they may not import Node's modules either. */
const withoutNode = ['plan'];

function faultOf(file: string, imported: string): string | undefined {
  const [, own = ''] = file.split('/');
  const allowed = mayImport[own];
  if (!allowed) return `src/${own} is not listed in scripts/check-layers.ts`;
  if (imported.startsWith('node:')) return withoutNode.includes(own) ? `${own} may not import ${imported}` : undefined;
  const target = join(dirname(file), imported);
  const [root, layer = ''] = target.split('/');
  if (target === 'package.json' || (root === 'src' && [own, ...allowed].includes(layer))) return undefined;
  return `${own} may not import ${target}. It may import: ${allowed.join(', ') || 'nothing'}`;
}

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.ts') && !path.endsWith('.test.ts'))
  .map((path) => join('src', path));

for (const file of sources) {
  const imports = readFileSync(file, 'utf8').matchAll(/\b(?:from|import)[ (]+['"]((?:\.\.?\/|node:)[^'"]+)['"]/g);
  for (const [, imported = ''] of imports) {
    const fault = faultOf(file, imported);
    if (!fault) continue;
    console.error(`${file}: ${fault}.`);
    process.exitCode = 1;
  }
}
