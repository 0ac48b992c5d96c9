import fc from 'fast-check';
import { expect, test } from 'vitest';
import { earlier, plannedRun, resultOf, savedPlan, waiting } from '../../test/support/facts.ts';
import { differencesBetween, supersession } from './differences.ts';

const change = (address, action = 'update', attributes = {}) => ({
  address,
  action,
  attributes: Object.entries(attributes).map(([path, [before, after]]) => ({
    path,
    before: { text: before },
    after: { text: after },
  })),
});

test('it names resources, actions and attributes, and no value', () => {
  const before = [
    change('a.gone'),
    change('a.act'),
    change('a.set', 'update', { size: ['1', '2'], zone: ['x', 'y'], old: ['p', 'q'] }),
  ];
  const after = [
    change('a.new', 'create'),
    change('a.act', 'replace'),
    change('a.set', 'update', { size: ['1', '3'], zone: ['w', 'y'], tag: ['p', 'q'] }),
  ];
  expect(differencesBetween(before, after, '***')).toEqual([
    'a.new (create) is new in the plan',
    'a.act is now replace, not update',
    'a.set also changes tag',
    'a.set no longer changes old',
    'a.set has another current value of zone',
    'a.set has another planned value of size',
    'a.gone (update) is no longer in the plan',
  ]);
});

test('a value that one plan masks is not said to differ', () => {
  const plan = (value) => [change('a.b', 'update', { url: [value, 'new'] })];
  expect(differencesBetween(plan('db://old'), plan('db://***'), '***')).toEqual([]);
});

test('two plans have differences exactly if they are not equal, and the list stays short', () => {
  const plan = fc.dictionary(fc.nat(60).map(String), fc.constantFrom('1', '2'), { maxKeys: 50 });
  const shown = (values) =>
    Object.entries(values).map(([name, value]) => change(`a.r${name}`, 'update', { size: ['0', value] }));
  fc.assert(
    fc.property(plan, plan, (a, b) => {
      const found = differencesBetween(shown(a), shown(b), '***');
      expect(found.length === 0).toBe(JSON.stringify(a) === JSON.stringify(b));
      expect(found.length).toBeLessThanOrEqual(21);
      expect(differencesBetween(shown(a), shown(a), '***')).toEqual([]);
    }),
  );
});

test.each([
  [
    { stamp: earlier, plan: savedPlan({ effect: 'same' }) },
    ['Changed inputs: variable v', 'The planned changes are the same'],
  ],
  [
    { plan: savedPlan({ effect: 'same', state: { lineage: 'lineage', serial: 2 } }) },
    ['State has been written since', 'The planned changes are the same'],
  ],
  [{ plan: savedPlan({ effect: 'other' }) }, ['Values differ that are sensitive or not shown']],
  [{ stamp: earlier, plan: undefined }, ['Changed inputs: variable v', 'The new plan has failed']],
])('a superseding run says why: %#', (run, differences) => {
  const before = waiting({ plan: savedPlan({ effect: 'same' }) });
  const result = resultOf({ type: 'changes', plan: savedPlan() });
  expect(supersession(before, plannedRun({ number: 2, ...run }), result)).toMatchObject({ run: 1, differences });
});
