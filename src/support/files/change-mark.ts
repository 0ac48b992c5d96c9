import { lstatSync, type Stats } from 'node:fs';
import { hasCode } from '../errors.ts';

/** Changes whenever the file is written or replaced. Working folders store it, so its form must stay. */
export const markIn = (stat: Stats | undefined): string | undefined =>
  stat && `${stat.ino}:${stat.size}:${stat.ctimeMs}`;

/** Nothing, if there is no such file. A symlink is not followed. */
export function statOf(file: string): Stats | undefined {
  try {
    return lstatSync(file);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

export const changeMark = (file: string): string | undefined => markIn(statOf(file));
