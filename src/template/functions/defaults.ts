import { Refusal } from '../fault.ts';
import { asBool, asText, deepEqual, isNil, isTrue, kindOf, typeOf, type Value } from '../value.ts';
import type { Table } from './table.ts';

export const defaults: Table = {
  fixed: {
    empty: (value) => !isTrue(value),
    ternary: (yes, no, condition) => (asBool(condition) ? yes : no),
    required: (reason, value) => (isNil(value) || value === '' ? fail(reason) : value),
    fail,
    kindOf,
    typeOf,
    kindIs: (kind, value) => asText(kind) === kindOf(value),
    typeIs: (type, value) => asText(type) === typeOf(value),
    deepEqual: (a, b) => deepEqual(a, b),
  },
  variadic: {
    default: (fallback, ...given) => (isTrue(given[0]) ? given[0] : fallback),
    coalesce: (...values) => values.find(isTrue),
    all: (...values) => values.every(isTrue),
    any: (...values) => values.some(isTrue),
  },
};

function fail(reason: Value): never {
  throw new Refusal(asText(reason));
}
