// What a variable's declared type does to its value.
import { type Expr, literalOf, nameOf } from '../syntax/syntax.ts';
import { fieldAt, itemsOf, keysOf, unordered } from './collections.ts';
import { constantOf, type Origin, unreadable } from './constants.ts';
import {
  bag,
  climbsIn,
  listOf,
  mapOptions,
  number,
  type Option,
  once,
  record,
  setOf,
  text,
  union,
  unknown,
  type Value,
} from './value.ts';

export function convert(value: Value, type: Expr, origin: Origin): Value {
  const name = nameOf(type)?.trim();
  if (name === 'string') return value.filter(({ kind }) => kind === 'text' || kind === 'unknown');
  if (name === 'bool') return union([text('true'), text('false')]);
  if (name === 'number') return mapOptions(value, (option) => number(option.kind === 'text' ? option.text : ''));
  if (name === 'any') return value;
  const [inner, fallback] = type.kind === 'call' ? type.args : [];
  if (type.kind !== 'call' || !inner) return ofOtherType(value, type, origin);
  if (type.name === 'optional')
    return convert(union([value, fallback ? constantOf(fallback, origin) : []]), inner, origin);
  // Text is no collection, and the engine refuses it.
  const collections = value.filter(({ kind }) => kind !== 'text');
  if (!collections.length) return [];
  const items = (from: Value) => unordered(convert(from, inner, origin));
  switch (type.name) {
    case 'set':
      return setOf(items(itemsOf(collections)));
    case 'list':
      return mapOptions(collections, (option) =>
        option.kind === 'list' ? [{ kind: 'list', items: option.items.map(items) }] : listOf(items(itemsOf([option]))),
      );
    case 'map':
      return mapOptions(collections, (option) => mapOf(option, items));
    default:
      return type.name === 'object' && inner.kind === 'object'
        ? record(
            inner.entries.map(({ key, value: attribute }) => {
              const field = nameOf(key) ?? '';
              return [field, once(() => convert(fieldAt(collections, [field]), attribute, origin))];
            }),
          )
        : ofOtherType(value, type, origin);
  }
}

function mapOf(option: Option, change: (items: Value) => Value): Value {
  if (option.kind !== 'record' || option.rest) return bag(keysOf([option]), change(itemsOf([option])));
  return record([...option.fields].map(([name, field]) => [name, once(() => change(field()))]));
}

/** JSON gives a type as a string. One that neither converts a value nor adds a default changes only the order. */
function ofOtherType(value: Value, type: Expr, origin: Origin): Value {
  if (/^((list|map)\()*(string|list|map)\)*$/.test(literalOf(type) ?? nameOf(type) ?? '')) return unordered(value);
  return unknown(origin.what, climbsIn([value, unreadable(type, origin)]));
}
