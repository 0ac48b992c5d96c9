import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readPlanJson } from '../../../engine/formats/plan-json.ts';
import { mask, masksFor } from '../../../masking/masks.ts';
import { describeChanges, describeCounts } from '../../../plan/describe.ts';
import { differencesBetween } from '../../../plan/differences.ts';
import { sortedChanges, summaryOf } from '../summary.ts';
import { shownChanges } from './changes.ts';

const resource = (change, rest = {}) => ({ address: 'db.a', mode: 'managed', change, ...rest });
const sorted = (plan) => sortedChanges(readPlanJson(Buffer.from(JSON.stringify(plan))));
const shown = (resources, secrets = []) => shownChanges(sorted({ resource_changes: resources }), masksFor(secrets));
const update = (before, after, rest = {}) =>
  resource({ actions: ['update'], before: { v: before }, after: { v: after }, ...rest });
const attributesOf = (before, after, rest = {}, secrets = []) =>
  shown([update(before, after, rest)], secrets)[0].attributes;
const markedIn = ({ diff }) =>
  diff.flatMap(({ parts = [] }) => parts.filter(({ changed }) => changed).map(({ text }) => text));

describe('lists', () => {
  const element = fc.oneof(fc.nat(3), fc.constant(null), fc.record({ port: fc.nat(2), tags: fc.array(fc.nat(1)) }));

  test('an element that is put anywhere is one addition, and taking it out is one removal', () => {
    fc.assert(
      fc.property(fc.array(element), element, fc.nat(), (list, item, at) => {
        const longer = list.toSpliced(at % (list.length + 1), 0, item);
        const value = { text: JSON.stringify(item) };
        expect(attributesOf(list, longer)).toEqual([{ path: expect.any(String), element: 'added', after: value }]);
        expect(attributesOf(longer, list)).toEqual([{ path: expect.any(String), element: 'removed', before: value }]);
      }),
    );
  });

  test('the edits, made to the old list, give the new one', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(5)), fc.array(fc.nat(5)), (before, after) => {
        const edits = attributesOf(before, after).map((edit) => ({ ...edit, at: Number(edit.path.slice(2, -1)) }));
        const list = before.filter(
          (_, index) => !edits.some(({ element, at }) => element === 'removed' && at === index),
        );
        for (const { element, at, after: value } of edits.filter(({ element }) => element !== 'removed'))
          list.splice(at, element ? 0 : 1, Number(value.text));
        expect(list).toEqual(after);
      }),
    );
  });

  test('a new block is one addition beside an edited one, and hides only its own secret and unknown parts', () => {
    const rule = (name, port) => ({ name, port, protocol: 'tcp' });
    const marks = { after_sensitive: { v: [{ key: true }, {}] }, after_unknown: { v: [{ id: true }, {}] } };
    expect(attributesOf([rule('a', 1)], [{ ...rule('z', 9), key: 'k' }, rule('a', 2)], marks)).toEqual([
      {
        path: 'v[0]',
        element: 'added',
        after: { text: `{"name":"z","port":9,"protocol":"tcp","key":"${mask}","id":"(known after apply)"}` },
      },
      { path: 'v[1].port', before: { text: '1' }, after: { text: '2' } },
    ]);
  });

  test('marks move with their elements, and a removed element is hidden if a secret comes in', () => {
    const marks = { before_sensitive: { v: [true] }, after_sensitive: { v: [false, true] } };
    expect(attributesOf(['s'], ['z', 's'], marks)).toEqual([
      { path: 'v[0]', element: 'added', after: { text: '"z"' } },
    ]);
    const edits = attributesOf(['old', 'a'], ['a', 'new'], { after_sensitive: { v: [false, true] } });
    expect(edits).toHaveLength(2);
    expect(JSON.stringify(edits)).not.toMatch(/old|new/);
  });
});

test.each([
  [null, [{ a: null }]],
  [{ a: null }, null],
  [['a'], { 0: 'a' }],
])('from %j to %j, only the shape changes, and that is shown', (before, after) => {
  expect(attributesOf(before, after)).toHaveLength(1);
});

test('a new value is shown although an untouched secret equals it, and a copy of that secret is not', () => {
  const marks = { v: { user: true } };
  const rest = { before_sensitive: marks, after_sensitive: marks, after_unknown: { v: { copy: true } } };
  expect(
    attributesOf({ user: 'admin', role: 'reader', copy: 'admin' }, { user: 'admin', role: 'admin' }, rest),
  ).toEqual([
    { path: 'v.role', before: { text: '"reader"' }, after: { text: '"admin"' } },
    { path: 'v.copy', before: { hidden: 'sensitive' }, after: { hidden: 'unknown' } },
  ]);
});

describe('strings', () => {
  const filler = 'some words '.repeat(1000);

  test.each([
    ['a\nb\n', 'a\r\nb\r\n', ['only-line-endings'], ['\r', '\r']],
    ['a\nb', 'a  \nb', ['only-whitespace'], ['  ']],
    ['{"a":1,"b":"<"}', '{"a":1,"b":"\\u003c"}', ['only-json-layout'], ['<', '\\u003c']],
    [
      '{"b":9007199254740992,"a":1}',
      '{"a": 1, "b": 9007199254740993}',
      undefined,
      ['9007199254740992', '9007199254740993'],
    ],
    ['{"a":"x","a":"same"}', '{"a":"y","a":"same"}', undefined, ['x', 'y']],
    ['{"__proto__":{"a":1}}', '{"__proto__":{"a":2}}', undefined, ['1', '2']],
    [`${filler}one ${filler}two`, `${filler}1 ${filler}2`, undefined, ['one', 'two', '1', '2']],
  ])('case %#', (before, after, notes, marked) => {
    const [attribute] = attributesOf(before, after);
    expect([attribute.notes, markedIn(attribute)]).toEqual([notes, marked]);
  });

  test.each([
    ['key: first-secret', 'key: second-secret', 'only-masked'],
    ['first-secret', 'second-secret', 'only-masked'],
    ['a\nkey: first-secret', 'b\nkey: second-secret', 'also-masked'],
    ['{"a":1,"key":"first-secret"}', '{"key":"second-secret","a":1}', 'also-masked'],
    ['{"a":1,"key":"first-secret"}', '{"key":"first-secret","a":1}', 'only-json-layout'],
    ['a\nkey: first-secret', 'b\nkey: first-secret', undefined],
  ])('from %j to %j is noted as %s', (before, after, note) => {
    expect(attributesOf(before, after, {}, ['first-secret', 'second-secret'])[0].notes).toEqual(note && [note]);
  });

  test('no part of a secret is in a diff, wherever it stands and is cut', () => {
    const secrets = ['QQQQ-ZZZZ-QQQQ', 'QQQQ-XXXX-QQQQ', 'ZZZZ one\nXXXX two'];
    const text = fc.array(fc.constantFrom(...secrets, '\n', ' ', 'word', 'a b '.repeat(14), 'c '.repeat(995)));
    fc.assert(
      fc.property(text, text, fc.boolean(), (before, after, asJson) => {
        const [old, fresh] = [before, after].map((pieces) => (asJson ? JSON.stringify(pieces) : pieces.join('')));
        expect(JSON.stringify(attributesOf(old, fresh, {}, secrets))).not.toMatch(/[QZX]/);
      }),
    );
  });

  test('a new value is whole up to a limit, and says how much is cut', () => {
    expect(attributesOf(null, filler)[0].after).toEqual({ text: JSON.stringify(filler) });
    expect(attributesOf(null, 'x'.repeat(300_000))[0].after.omitted).toBe(100_002);
  });

  test('two plans that differ past the cut are told apart', () => {
    const [one, two] = ['one', 'two'].map((end) => shown([update(filler, filler + end)]));
    expect(differencesBetween(one, two, mask)).toEqual(['db.a has another planned value of v']);
  });
});

describe('kinds of change', () => {
  const importing = { id: 'abc' };
  const plan = {
    resource_changes: [
      resource({ actions: ['delete'] }, { deposed: '0000000a' }),
      resource({ actions: ['update'], importing }),
      resource({ actions: ['forget', 'create'] }, { address: 'db.b', previous_address: 'db.old' }),
      resource({ actions: ['no-op'], importing }, { address: 'db.c' }),
    ],
    action_invocations: [{ address: 'action.a.b', config_values: { key: 'k' }, config_sensitive: { key: true } }],
  };

  test('an import or a move counts beside what else happens, and the change is listed once', () => {
    const summary = summaryOf(sorted(plan), String);
    expect(describeCounts(summary)).toBe(
      '1 to destroy, 1 to replace, 1 to invoke, 1 to change, 2 to import, 1 to move',
    );
    expect(describeChanges(summary)).toBe(
      'db.a (delete deposed object 0000000a), db.b (move, replace: forget, then create), action.a.b (invoke), db.a (import, update), db.c (import)',
    );
  });

  test('a deposed object and the live one are two changes between plans', () => {
    const [deposed, live] = plan.resource_changes;
    expect(differencesBetween(shown([deposed, live]), shown([live]), mask)).toEqual([
      'db.a (delete deposed object 0000000a) is no longer in the plan',
    ]);
  });

  test.each([
    [{ id: 'db/from-secret' }, { importId: { text: `"db/${mask}"` } }],
    [{ id: 'marked-value' }, { importId: { hidden: 'sensitive' } }],
    [{ identity: { name: 'from-secret', zone: 'a' } }, { importIdentity: { text: `{"name":"${mask}","zone":"a"}` } }],
  ])('the import of %j is shown masked', (importing, expected) => {
    const [values, marks] = [{ key: 'marked-value' }, { key: true }];
    const change = {
      actions: ['no-op'],
      before: values,
      after: values,
      before_sensitive: marks,
      after_sensitive: marks,
    };
    expect(shown([resource({ ...change, importing })], ['from-secret'])).toEqual([
      { address: 'db.a', action: 'import', imported: true, attributes: [], ...expected },
    ]);
  });

  test.each([
    ['a', false, true, ['becomes-sensitive', 'same-value']],
    ['b', true, false, ['no-longer-sensitive', 'only-masked']],
    ['b', true, true, ['only-masked']],
  ])('a value that goes from "a" to %j, and is sensitive: %s, then %s', (after, was, is, notes) => {
    const hidden = { hidden: 'sensitive' };
    expect(attributesOf('a', after, { before_sensitive: { v: was }, after_sensitive: { v: is } })).toEqual([
      { path: 'v', before: hidden, after: hidden, notes },
    ]);
  });
});
