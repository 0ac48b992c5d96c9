import { asText, type Value } from '../value.ts';

/** A function's `length` is its number of arguments: exact in `fixed`, the least in `variadic`. */
export interface Table {
  fixed: Record<string, (...args: Value[]) => Value>;
  variadic?: Record<string, (...args: Value[]) => Value>;
}

export const onText = (apply: (text: string) => Value) => (text: Value) => apply(asText(text));

export const onTexts = (apply: (first: string, second: string) => Value) => (first: Value, second: Value) =>
  apply(asText(first), asText(second));
