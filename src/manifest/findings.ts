import { basename, isAbsolute, relative } from 'node:path';
import { pipeFolderOf } from './paths.ts';

/** The file's path, or the name of the pipe that it was saved from. */
export const displayName = (file: string): string => (pipeFolderOf(file) ? basename(file) : file);

/** A path as short as it can be from here. */
function displayPath(file: string): string {
  if (pipeFolderOf(file)) return displayName(file);
  const near = relative(process.cwd(), file);
  return near.startsWith('..') || isAbsolute(near) ? file : near || '.';
}

export const formatFinding = ({ file, line, object, message }: Finding, show = displayPath): string =>
  `${show(file)}:${line}: ${object ? `${object}: ` : ''}${message}`;

export interface Finding {
  severity: 'error' | 'warning';
  file: string;
  line: number;
  /** `Kind/namespace/name`, where that much could be read. */
  object?: string;
  message: string;
  /** It does not apply if the manifest goes to a cluster. */
  clusterOnly?: boolean;
  /** The ciphertext that could not be used. */
  encrypted?: string;
}
