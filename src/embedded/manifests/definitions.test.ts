import { expect, test } from 'vitest';
import type { Loaded } from '../../manifest/load.ts';
import { type Command, declarations } from './definitions.ts';

function commandOf(batch: number, contents: Record<string, object>): Command {
  const manifests = Object.entries(contents).map(([id, content]) => {
    const [kind, namespace, name] = id.split('/');
    return [id, { id, kind, namespace, name, file: `/${batch}.yaml`, content: { kind, ...content } }] as const;
  });
  return { batch, loaded: { manifests: new Map(manifests) } as unknown as Loaded } as Command;
}

test('the keys of an included source count among what two commands may define differently, even in a cycle', () => {
  const including = (name: string) => ({ include: [{ repository: { name } }] });
  const first = commandOf(1, {
    'Terraform/default/app': { spec: { sourceRef: { kind: 'GitRepository', name: 'repo' } } },
    'GitRepository/default/repo': { spec: including('lib') },
    'GitRepository/default/lib': { spec: { ...including('repo'), verify: { secretRef: { name: 'keys' } } } },
    'Secret/default/keys': { data: { a: '' } },
  });
  const second = commandOf(2, { 'Secret/default/keys': { data: { b: '' } } });
  expect(declarations([first, second], () => false).get('Terraform/default/app')?.definedTwice).toMatchObject([
    { message: expect.stringContaining('define Secret/default/keys differently') },
  ]);
});
