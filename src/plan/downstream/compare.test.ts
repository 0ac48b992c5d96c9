import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson } from '../../support/json.ts';
import { beyondPreview } from './compare.ts';
import { inOrder } from './order.ts';
import { filled, standIns, unknownAmong } from './stand-ins.ts';

const change = (more = {}) => ({
  address: 'a.b',
  actions: ['update'],
  before: { size: 1 },
  after: { size: 2 },
  unknown: {},
  ...more,
});
const open = change({ after: { size: 2, tags: { a: 'x' } }, unknown: { id: true, tags: { b: true } } });
const real = (after) => change({ after: { size: 2, id: 'i', tags: { a: 'x', b: 'y' }, ...after } });

test.each([
  ['the same change', [change()], change(), []],
  ['no change at all', [], change(), []],
  ['any value where none was known', [real()], open, []],
  ['another address', [change({ address: 'a.c' })], change(), ['a.c (update) was not in the preview']],
  [
    'a deposed object',
    [change({ deposed: '1', actions: ['delete'] })],
    change(),
    ['a.b (delete) was not in the preview'],
  ],
  [
    'a milder action',
    [change()],
    change({ actions: ['delete', 'create'] }),
    ['a.b is now update, not delete and create'],
  ],
  ['another current value', [change({ before: { size: 0 } })], change(), ['a.b has another current value of size']],
  [
    'another known value beside an unknown one',
    [real({ tags: { a: 'z', b: 'y' } })],
    open,
    ['a.b has another planned value of tags'],
  ],
  ['a further key', [real({ tags: { a: 'x', b: 'y', c: 'z' } })], open, ['a.b has another planned value of tags']],
  [
    'a value that is no longer known',
    [change({ after: {}, unknown: { size: true } })],
    change(),
    ['a.b has another planned value of size'],
  ],
  [
    'another import',
    [change({ importing: { id: '2' } })],
    change({ importing: { id: '1' } }),
    ['a.b is moved or imported from elsewhere'],
  ],
  [
    'a large number that a double would round',
    [change({ after: parseJson('{"size":9007199254740993}') })],
    change({ after: parseJson('{"size":9007199254740992}') }),
    ['a.b has another planned value of size'],
  ],
])('a real plan with %s', (_, changes, shown, expected) => expect(beyondPreview(changes, [shown])).toEqual(expected));

/** A value with a mask of its shape. */
const masked = fc.letrec((tie) => ({
  any: fc.oneof({ maxDepth: 3 }, tie('leaf'), tie('list'), tie('map')),
  leaf: fc.record({ value: fc.oneof(fc.nat(), fc.constantFrom('a', 'b', true)), mask: fc.boolean() }),
  list: fc
    .array(tie('any'), { maxLength: 3 })
    .map((all) => ({ value: all.map(({ value }) => value), mask: all.map(({ mask }) => mask) })),
  map: fc.dictionary(fc.constantFrom('x', 'y', 'constructor'), tie('any')).map((all) => {
    const part = (field) => Object.fromEntries(Object.entries(all).map(([key, each]) => [key, each[field]]));
    return { value: part('value'), mask: part('mask') };
  }),
})).any;

test('two stand-ins reveal just the unknown parts, and only those may differ in the real plan', () => {
  fc.assert(
    fc.property(masked, masked, ({ value, mask }, other) => {
      const [a, b] = standIns.map((standIn) => ({ v: filled(value, mask, standIn) }));
      const { v: found = { value: JSON.stringify(value), unknown: false } } = unknownAmong(a, b);
      const shown = change({ after: JSON.parse(found.value), unknown: found.unknown });
      const isWithin = (after) => !beyondPreview([change({ after, unknown: false })], [shown]).length;
      expect(isWithin(filled(value, mask, other.value))).toBe(true);
      if (isWithin(other.value)) expect(filled(other.value, mask, 0)).toEqual(filled(value, mask, 0));
    }),
  );
});

test('every object comes after its dependencies, and in a teardown before them', () => {
  const graphs = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 12 });
  fc.assert(
    fc.property(graphs, fc.boolean(), (picks, destroy) => {
      const objects = picks.map((above, index) => ({
        namespace: 'ns',
        name: `o${index}`,
        spec: { destroy, dependsOn: index ? above.map((pick) => ({ name: `o${pick % index}` })) : [] },
      }));
      const names = inOrder(objects.toReversed()).map(({ name }) => name);
      expect(names).toHaveLength(objects.length);
      for (const { name, spec } of objects)
        for (const above of spec.dependsOn) expect(names.indexOf(name) < names.indexOf(above.name)).toBe(destroy);
    }),
  );
});
