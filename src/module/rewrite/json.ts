// Configuration in JSON is not rewritten. It is only searched for what would have to be.

import { Deferred } from '../../model/inputs/planned.ts';
import { parseJson } from '../syntax/json.ts';
import { blocksOf, contains, type Expr, literalOf } from '../syntax/syntax.ts';
import type { CodeFile } from './files.ts';

function rootOf({ path, text }: CodeFile): Expr {
  const { root, fault } = parseJson(text.replace(/^\uFEFF/, ''));
  if (fault) throw new Deferred(`Planned values cannot be put into ${path}, which ${fault.why}.`);
  return root;
}

/** The labels of each block of this type. */
export const labelsInJson = (file: CodeFile, type: string, count: number): string[][] =>
  blocksOf(rootOf(file), type, count).map(({ labels }) => labels);

/** Whether any string has this address, such as `var.subnet`. */
export function jsonMentions(file: CodeFile, address: string): boolean {
  const mentions = (text = '') =>
    text
      .replace(/\s*\.\s*/g, '.')
      .split(address)
      .slice(1)
      .some((rest) => !/^[\p{ID_Continue}-]/u.test(rest));
  return contains(rootOf(file), (expr) => mentions(literalOf(expr)));
}

export const inJson = ({ path }: CodeFile, address: string) =>
  new Deferred(`${path} uses ${address}, and planned values cannot be put into JSON configuration.`);
