import { UserError } from '../../support/errors.ts';

/** Some steps hold a plan or a state whole, and V8 has no string longer than 512 MiB. */
export const documentLimit = 500 * 2 ** 20;

export const tooLarge = (what: string, limit = documentLimit): UserError =>
  new UserError(`The output of ${what} is larger than ${limit / 2 ** 20} MiB. Split the module.`);

/** Collects lines. Past the limit it drops them, since the engine must be left to end, and `text` refuses. */
export function createDocument(what: string, limit = documentLimit) {
  let lines: string[] = [];
  let size = 0;
  return {
    add(line: string): void {
      size += line.length + 1;
      if (size <= limit) lines.push(line);
      else lines = [];
    },
    text(): string {
      if (size <= limit) return lines.join('\n');
      throw tooLarge(what, limit);
    },
  };
}
