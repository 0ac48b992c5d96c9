import fc from 'fast-check';
import { expect, test } from 'vitest';
import { summaryMarkdown } from './markdown-summary.ts';

const object = (name, status, reason, message, plans = []) => ({
  resource: {
    metadata: { namespace: 'default', name },
    spec: {},
    status: { conditions: [{ type: 'Ready', status, reason, message }] },
  },
  plans,
});
const plan = (more = {}) => ({
  kind: 'waiting',
  id: 'plan-main-1',
  summary: { counts: { delete: 2 }, changes: [{ action: 'delete', address: 'a.b' }] },
  text: 'Plan: 0 to add, 0 to change, 2 to destroy.',
  notes: [],
  ...more,
});
const waiting = (name, more) => object(name, 'Unknown', 'TerraformPlannedWithChanges', 'Plan generated', [plan(more)]);
const run = (objects, more = {}) => ({ exitCode: 2, errors: [], approve: [], objects, ...more });

test('failures come first, and what is destroyed is named above the plans', () => {
  const objects = [
    object('fine', 'True', 'NoDrift', 'No drift'),
    waiting('db', { notes: ['Held: it destroys'] }),
    object('web', 'False', 'TFExecPlanFailed', 'Invalid reference'),
  ];
  expect(summaryMarkdown(run(objects, { exitCode: 1, approve: ['nigari approve db plan-main-1'] }))).toBe(
    [
      '<!-- Written by nigari run --summary -->',
      '## nigari: failed',
      '| Object | Status | Changes |\n|---|---|---|\n| `default/web` | **failed** |  |\n| `default/db` | waiting | **Plan: 2 to destroy** |\n| `default/fine` | ready |  |',
      '- `default/db`: `a.b (destroy)`\n- `default/db`: `1 more`\n- `default/db`: `Held: it destroys`',
      'To approve:',
      '```text\nnigari approve db plan-main-1\n```',
      '<details open><summary><code>default/web</code>, failed</summary>',
      '```text\nInvalid reference\n```',
      '</details>',
      '<details><summary><code>default/db</code>, Plan: 2 to destroy (<code>plan-main-1</code>)</summary>',
      '```text\nPlan: 0 to add, 0 to change, 2 to destroy.\n```',
      '</details>\n',
    ].join('\n\n'),
  );
});

const markup = fc
  .array(fc.constantFrom('```', '</details>', '<img>', '\n', '\r', '|', '`', '@someone', 'é', ' '), { maxLength: 30 })
  .map((parts) => parts.join(''));

test("users' text stays inside its code block or span", () => {
  fc.assert(
    fc.property(markup, markup, markup, (name, text, note) => {
      const written = summaryMarkdown(run([waiting(name, { text, notes: [note] })], { errors: [text] }));
      const outside = written.replace(/^```text\n.*?\n```$/gms, '').replace(/`[^`\n]*`/g, '');
      expect(outside).not.toMatch(/`|<img|@someone/);
      expect(outside.match(/<\/details>/g)).toHaveLength(1);
    }),
  );
});

test('it fits its limit, and says so when it is cut', () => {
  const limit = 30_000;
  const sizes = fc.array(fc.nat(20_000), { minLength: 1, maxLength: 200, size: 'large' });
  fc.assert(
    fc.property(sizes, (lengths) => {
      const objects = lengths.map((length, at) => waiting(`o${at}`, { text: `${'é\n'.repeat(length / 2)}end` }));
      const written = summaryMarkdown(run(objects), limit);
      expect(Buffer.byteLength(written)).toBeLessThanOrEqual(limit);
      const whole = written.match(/end\n```/g)?.length ?? 0;
      expect(whole === objects.length).toBe(!/Cut to fit|more do not fit/.test(written));
    }),
    { numRuns: 20 },
  );
});
