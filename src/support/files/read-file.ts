import { existsSync, readFileSync } from 'node:fs';

export const readIfPresent = (file: string): string | undefined =>
  existsSync(file) ? readFileSync(file, 'utf8') : undefined;

/** The object in a JSON file. It is empty if the file is missing, or a kill has cut it short. */
export function readNote<T extends object>(file: string): Partial<T> {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return {};
  }
}
