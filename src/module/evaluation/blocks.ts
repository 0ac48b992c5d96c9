// A module's blocks, across its files.
import { configFormat, syntaxOf } from '../analyse.ts';
import { configFiles } from '../folder.ts';
import { blocksOf, type Expr, entriesOf, nameOf, valuesOf } from '../syntax/syntax.ts';
import type { Run } from './run.ts';

export interface Located {
  file: string;
  expr: Expr;
}

/** All bodies with one address. An override or a `.tofu` twin adds a body, and any of them may be the one in force. */
export interface Declaration {
  type: string;
  labels: string[];
  bodies: Located[];
}

/** By address, such as `data.archive_file.a`. Each local value counts as a block, whose body is its expression. */
export type Declarations = Map<string, Declaration>;

function labelCountOf(type: string): number {
  if (/^(resource|data|ephemeral|action)$/.test(type)) return 2;
  return /^(locals|variable|output|module|provider|check)$/.test(type) ? 1 : 0;
}

export function declarationsIn({ parser, trail: { view } }: Run, folder: string): Declarations {
  const declarations: Declarations = new Map();
  for (const { path, content } of view.kind(folder) === 'folder' ? configFiles(view, folder) : []) {
    const { root } = syntaxOf(parser, configFormat(path), content);
    for (const type of new Set(entriesOf(root).map(({ key }) => nameOf(key) ?? ''))) {
      for (const { labels, body } of type === '//' ? [] : blocksOf(root, type, labelCountOf(type))) {
        const address = [type, ...labels].join('.');
        const declaration = declarations.get(address) ?? { type, labels, bodies: [] };
        declaration.bodies.push({ file: path, expr: body });
        declarations.set(address, declaration);
      }
    }
  }
  return declarations;
}

export const argument = ({ bodies }: Declaration, name: string): Located[] =>
  bodies.flatMap(({ file, expr: body }) => valuesOf(body, name).map((expr) => ({ file, expr })));

export const placeOf = ({ bodies: [first] }: Declaration): string => `${first?.file}:${first?.expr.line}`;
