// The names of a set's objects.

import { stackFolder } from '../model/inputs/terragrunt.ts';
import type { TerraformSet } from '../model/sets.ts';
import { sha256 } from '../support/hash.ts';

/** A name is also the value of labels, and a part of the names of pods and Secrets. */
const longest = 63;

/** A hash replaces the middle, since the start tells the environment and the end the module. */
export function shortened(name: string): string {
  if (name.length <= longest) return name;
  const kept = Math.floor((longest - 10) / 2);
  const [start, end] = [name.slice(0, kept).replace(/[-.]+$/, ''), name.slice(-kept).replace(/^[-.]+/, '')];
  return `${start}-${sha256(name).slice(0, 8)}-${end}`;
}

/** Letters that have no ASCII form leave a hash, so that two such names differ. */
export function slug(text: string): string {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const kept = plain.replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
  const losesAll = text !== '' && !kept;
  return losesAll || /\P{ASCII}/u.test(plain) ? [kept, sha256(plain).slice(0, 6)].filter(Boolean).join('-') : kept;
}

/** The names on a path, without the folder that Terragrunt generates a stack's units in. */
export const namesOn = (path: string): string[] => path.split('/').filter((name) => name && name !== stackFolder);

/** It depends on the set's name, the path and the variant alone. */
export function memberName(
  { name, folderName }: Pick<TerraformSet, 'name' | 'folderName'>,
  path: string,
  variant = '',
): string {
  const own = slug(namesOn(path).join('/'));
  const parts = folderName === undefined ? [name, own] : [own || slug(folderName) || 'root'];
  return shortened([...parts, slug(variant)].filter(Boolean).join('-'));
}
