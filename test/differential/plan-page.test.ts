// What the API gives the plan page is what the engine's own text says: the counts, and each marked change.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { leavesOf, parseJson } from '../../src/support/json.ts';
import { apiClient, bearer } from '../support/api-client.ts';
import { addressOf } from '../support/forges/previews.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';
import { terraform } from '../support/worlds/manifests.ts';
import { engines } from '../support/worlds/world.ts';
import { data, deposedKey, name, planVariedChanges, tokens } from './plan-cases.ts';
import { invocationsIn, resourcesIn, totalsIn } from './plan-text.ts';

async function waitingPlan(world) {
  const token = 'a-token-of-a-reader';
  world.env.NIGARI_USERS = `reader=${token}`;
  const url = await addressOf(await world.up('--listen', '127.0.0.1:0'));
  const plan = await apiClient(url, bearer(token), { namespace: 'default', name }).call('getPlan');
  return { plan, text: (await world.json('show', 'plan', name)).text };
}

const literal = (text) => text.replace(/[^\w ]/g, '\\$&');

/** A line of a diff as the engine writes it. Where characters are left out, exactly so many may stand. */
function asInEngine({ parts, line }, isOneLine) {
  if (isOneLine) {
    const pattern = parts.map(({ text, omitted }) => (omitted ? `.{${omitted}}` : literal(text))).join('');
    return expect.stringMatching(new RegExp(`^"${pattern}"$`));
  }
  const text = parts.map((part) => part.text).join('');
  return line ? text : text.replace(/^\s*("\w+": )?/, '');
}

function plainValues(shown) {
  if (!shown) return [];
  const value = parseJson(shown.text);
  if (typeof value === 'string' && value.includes('\n')) return value.split('\n');
  return leavesOf(value).map((leaf) => (shown.text.includes(JSON.stringify(leaf)) ? JSON.stringify(leaf) : leaf));
}

/** In the form of `resourcesIn`. */
function marksOf(attributes) {
  const marks = {};
  for (const { path, before, after, diff, notes = [], forces = false } of attributes) {
    const [top] = /^\w+/.exec(path);
    const told = notes.find((note) => /sensitive|json/.test(note));
    if (after?.hidden === 'unknown' || told) {
      marks[top] = after.hidden === 'unknown' ? 'unknown' : told;
      continue;
    }
    marks[top] ??= { removed: [], added: [], forces };
    const isOneLine = diff?.every(({ line }) => line === 1);
    for (const [kind, value] of Object.entries({ removed: before, added: after })) {
      const lines = diff?.filter((line) => line.kind === kind).map((line) => asInEngine(line, isOneLine));
      marks[top][kind].push(...(lines ?? plainValues(value)));
    }
  }
  return marks;
}

/** `apart` are the addresses whose attributes the caller checks. */
function expectAgreement({ counts, changes }, text, apart = []) {
  const { create = 0, update = 0, replace = 0, delete: destroy = 0 } = counts;
  expect({
    add: create + replace,
    change: update,
    destroy: destroy + replace,
    import: counts.import,
    invoke: counts.invoke,
  }).toEqual(totalsIn(text));

  const theirs = resourcesIn(text);
  const ours = changes.filter(({ action }) => action !== 'output' && action !== 'invoke');
  expect(ours).toHaveLength(theirs.length);
  expect(counts.move ?? 0).toBe(theirs.filter(({ movedFrom }) => movedFrom).length);
  for (const expected of theirs) {
    const { address, deposed, action, replacement, movedFrom, importId, warning, attributes } = ours.find(
      (change) => change.address === expected.address && change.deposed === expected.deposed,
    );
    expect
      .soft({
        ...{ address, deposed, action, replacement, movedFrom },
        importId: importId?.text,
        warning: warning?.toLowerCase().replace(/\.$/, ''),
      })
      .toEqual({ ...expected, attributes: undefined });
    if (!apart.includes(address)) expect.soft(expected.attributes, address).toEqual(marksOf(attributes));
  }
  expect(changes.filter(({ action }) => action === 'invoke').map(({ address }) => address)).toEqual(
    invocationsIn(text),
  );
}

describe.each(engines)('%s', (engine) => {
  // OpenTofu's text compares the objects in a list by their index, and so marks all of those behind a new one.
  const alignsObjects = engine === 'terraform';

  test('a plan with every kind of change', async () => {
    const world = embeddedWorld(engine);
    const { all: printed } = await planVariedChanges(world);
    const { plan, text } = await waitingPlan(world);
    // The engines trim a text before they compare its lines, and so miss the last line ending.
    expectAgreement(plan, text, ['terraform_data.line_endings', ...(alignsObjects ? [] : ['terraform_data.objects'])]);

    const changeOf = (address) => plan.changes.find((change) => change.address === address);
    const inputOf = (label) => changeOf(`terraform_data.${label}`).attributes.filter(({ path }) => /^input/.test(path));
    expect(inputOf('line_endings')).toMatchObject([{ notes: ['only-line-endings'] }]);
    expect(inputOf('masked')).toMatchObject([{ notes: ['only-masked'] }]);
    expect(inputOf('front')).toEqual([{ path: 'input[0]', element: 'added', after: { text: '"z"' } }]);
    expect(inputOf('objects')).toMatchObject([{ path: 'input[0]', element: 'added' }, { path: 'input[2].p' }]);
    expect(inputOf('policy')[0].diff.find(({ at }) => at).at).toBe('Statement[59].Effect');
    expect(inputOf('script')[0].diff.find(({ kind }) => kind === 'added').line).toBe(28);
    expect(changeOf('archive_file.set').attributes.filter(({ forces }) => forces)).toMatchObject([
      { element: 'added' },
    ]);
    expect(changeOf('output.turns_sensitive').attributes[0].notes).toEqual(['becomes-sensitive', 'same-value']);
    expect(changeOf('output.turns_public').attributes[0].notes).toEqual(['no-longer-sensitive', 'same-value']);
    for (const secret of [...tokens, 'said-in-private', 'was-p', 'an-output', 'another-output'])
      expect(JSON.stringify(plan)).not.toContain(secret);

    expect(plan.counts).toMatchObject({ import: 3, move: 2, ...(engine === 'terraform' && { invoke: 1 }) });
    expect(printed).toMatch(/Plan: .*3 to import, 2 to move/);
    expect((await world.history(name))[0].counts).toEqual(plan.counts);
    const { changes } = await world.json('explain', name);
    expect(changes).toContain(`terraform_data.half_replaced (delete deposed object ${deposedKey})`);
    expect(changes).toContain('random_integer.create_first (replace: create, then destroy)');
    expect(changes).toMatch(new RegExp(` and ${plan.changes.length - 5} more$`));

    await world.approve(name, plan.id);
    await world.applied(name, plan.id);
    const [record] = (await world.json('audit')).items;
    expect([record.counts, record.changes.length, record.omittedChanges]).toEqual([
      plan.counts,
      plan.changes.length,
      undefined,
    ]);
    expect(record.changes.filter(({ imported }) => imported)).toHaveLength(3);
    expect(record.changes).toContainEqual({
      action: 'delete',
      address: 'terraform_data.half_replaced',
      deposed: deposedKey,
    });
  });

  test('generated edits of lists, texts and JSON', async () => {
    // No two items are alike, so there is only one shortest way from one version to the other.
    const edits = fc.sample(
      fc.array(fc.constantFrom('stays', 'stays', 'stays', 'differs'), { minLength: 8, maxLength: 40 }),
      30,
    );
    function moduleText(isSecond) {
      return edits
        .map((edit, number) => {
          const items = ['stays', 'stays', 'differs', ...edit].map((fate, index) => ({ fate, word: `item ${index}` }));
          const isLonger = isSecond === (number % 2 === 0);
          const words = items.filter(({ fate }) => isLonger || fate === 'stays').map(({ word }) => word);
          const edited = items.map(({ fate, word }) => (isSecond && fate === 'differs' ? `${word} anew` : word));
          const keyed = Object.fromEntries(edited.map((word, index) => [`key${100 + index}`, word]));
          const values = [
            words,
            words.map((word) => (alignsObjects ? { word } : word)),
            words.join('\n'),
            edited.join('\n'),
            JSON.stringify(keyed),
          ];
          return data(`case_${number}`, JSON.stringify(values[number % values.length]));
        })
        .join('');
    }
    const world = embeddedWorld(engine);
    for (const isSecond of [false, true]) {
      await world.commit({ [`${name}/main.tf`]: moduleText(isSecond) });
      await world.declare(terraform(name, { approvePlan: isSecond ? '' : 'auto' }));
      await world.run();
    }
    const { plan, text } = await waitingPlan(world);
    expect(plan.counts).toEqual({ update: edits.length });
    expectAgreement(plan, text);
  });
});
