import { raise } from './fault.ts';

export const limits = { characters: 4 * 2 ** 20, steps: 1_000_000, nesting: 100, digits: 1000 };

/** Rendering is synchronous, so one counter serves every function without being passed to each. */
let steps = 0;

export function resetSteps(): void {
  steps = 0;
}

export function spend(count = 1): void {
  steps += count;
  if (steps > limits.steps) raise(`rendering takes more than ${limits.steps} steps`);
}

export function checkLength(length: number): void {
  if (length > limits.characters) raise(`a text is longer than ${limits.characters} characters`);
}

/** One level further into a structure. Since it costs a step, it also ends walks over cyclic and shared values. */
export function deeper(depth: number): number {
  spend();
  if (depth >= limits.nesting) raise(`nesting is deeper than ${limits.nesting} levels`);
  return depth + 1;
}

export function spendOnText(text: string): string {
  checkLength(text.length);
  spend(text.length / 32);
  return text;
}

/** Joins texts, refusing a result that is too long before it is built. */
export function joinTexts(parts: string[], separator = ''): string {
  checkLength(parts.reduce((length, part) => length + part.length + separator.length, -separator.length));
  return spendOnText(parts.join(separator));
}
