import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../test/support/vitest/runs.ts';
import { commandsIn, permissionsOf } from '../commands.ts';
import { renderComment, shownIn, withResults } from './comment.ts';
import { html, plain } from './markdown.ts';

const hostile = fc.string({
  unit: fc.constantFrom(
    '```',
    '~~~',
    '`',
    '\n',
    '\r',
    '\n/merge',
    '@all',
    '@{557058:a}',
    '@<a>',
    '\n\n[//]: # (results)\n\n',
    '</details>',
    '<!-- results -->',
    '|',
    'é',
    '😀',
    ' ',
    'x'.repeat(900),
  ),
  maxLength: 60,
  size: 'max',
});
const row = fc
  .record({ name: fc.nat(), text: hostile, address: hostile, deletes: fc.nat(2) })
  .map(({ name, text, address, deletes }) => ({
    object: { namespace: 'default', name: `app-${name}` },
    state: 'changes',
    summary: {
      counts: { create: 1, delete: deletes },
      changes: deletes ? [{ action: 'delete', address: address.slice(0, 300) }] : [],
    },
    text,
    ignored: [],
    mark: `mark${name}`,
    url: 'https://nigari.example.com/plan',
  }));

test('whatever plans hold, the comment fits, keeps its structure and mentions nobody', () => {
  fc.assert(
    fc.property(
      fc.array(row, { minLength: 1, maxLength: 40, size: 'max' }),
      fc.constantFrom(16_000, 65_536),
      fc.constantFrom(html, plain),
      (rows, limit, markup) => {
        const body = renderComment({ id: 'id', pull: 1, head: 'a'.repeat(40), rows }, limit, markup);
        const merged = withResults(
          body,
          rows.map(({ object }) => ({ object, result: 'applied.' })),
        );
        expect(Buffer.byteLength(merged)).toBeLessThanOrEqual(limit);
        expect(merged.startsWith(body)).toBe(true);
        expect(body).not.toMatch(/@[\w{<]|^\/|\r/m);
        if (markup === plain) expect(merged).not.toMatch(/<(!--|\/|details|sub)/);
        const folds = body.match(/^(<details>|#### )/gm)?.length ?? 0;
        expect([body.match(/<\/details>/g)?.length ?? 0, body.match(/^ *(```|~~~)/gm)?.length ?? 0]).toEqual([
          markup === html ? folds : 0,
          2 * folds,
        ]);
        expect(shownIn(body)).toHaveLength(body.match(/^\| \[/gm).length);
        expect(commandsIn(body)).toEqual([]);
      },
    ),
    { numRuns: runs(40) },
  );
});

test('destroys come first, and a long plan is cut with its totals and a link', () => {
  const plan = (name, counts, text) => ({
    object: { namespace: 'n', name },
    state: 'changes',
    summary: { counts, changes: [] },
    text,
    ignored: [],
    url: 'https://nigari.example.com/p',
  });
  const rows = [
    plan('a', { create: 9000 }, `${'+ line\n'.repeat(90_000)}Plan: 9000 to add`),
    plan('z', { delete: 1 }, 'short'),
  ];
  const body = renderComment({ id: 'id', pull: 7, head: 'a'.repeat(40), rows }, 65_536);
  expect(body.indexOf('n/z')).toBeLessThan(body.indexOf('n/a'));
  expect(body).toMatch(/short\n```.*Plan: 9000 to add\n```\n\nCut to fit\. \[Read all of it\]\(https:.*--pull 7/s);
  expect(body.length).toBeGreaterThan(50_000);
});

const [head, other] = ['a', 'b'].map((digit) => digit.repeat(40));

test.each([
  ['!replan', ['replan']],
  ['Thanks!\r\n!replan please', ['replan']],
  ['> !replan', []],
  ['Use `!replan` for that', []],
  [`\`\`\`\n!allow ${head}\n\`\`\``, []],
  [`<!--\n!allow ${head}\n-->`, []],
  [`do not !allow ${head}`, []],
  ['!allow aaaaaaa', []],
  [`!allow ${head}\r\n`, ['allow']],
])('the commands in %j', (body, types) => expect(commandsIn(body).map(({ type }) => type)).toEqual(types));

test('a pull request is planned only if it is trusted, or a writer has allowed its very head', async () => {
  const comment = fc.record({
    writer: fc.boolean(),
    body: fc.constantFrom('!replan', `!allow ${head}`, `!allow ${other}`),
  });
  await fc.assert(
    fc.asyncProperty(fc.boolean(), fc.boolean(), fc.array(comment), async (fork, writer, written) => {
      const comments = written.map((entry, id) => ({ id, body: entry.body, author: entry }));
      const permissions = await permissionsOf(
        { fork, head, author: { writer } },
        comments,
        async (user) => user.writer,
      );
      const allowed = written.some((entry) => entry.writer && entry.body === `!allow ${head}`);
      expect(!permissions.untrusted).toBe((writer && !fork) || allowed);
      expect(permissions.replan?.id ?? -1).toBe(
        written.findLastIndex((entry) => entry.writer && entry.body === '!replan'),
      );
    }),
  );
});

test('where access is unknown, a branch of the repository is planned, a fork is not, and no command counts', async () => {
  const comments = [{ id: 1, body: `!replan\n!allow ${head}`, author: {} }];
  const of = (fork) => permissionsOf({ fork, head, author: {} }, comments, async () => undefined);
  expect([await of(false), await of(true)]).toEqual([
    { ignoresCommands: true },
    { untrusted: 'fork', ignoresCommands: true },
  ]);
  const comment = renderComment({ id: 'id', pull: 1, head, rows: [], ...(await of(true)) }, 32_767);
  expect(comment).toContain('Commands are ignored');
  expect(comment).not.toContain('!allow');
});

test('a deposed object, the order of a replacement and a destroyed import are named', () => {
  const changes = [
    { action: 'delete', address: 'db.a', deposed: '00c0ffee' },
    { action: 'replace', address: 'db.b', replacement: 'create-then-destroy' },
    { action: 'replace', address: 'db.c', replacement: 'destroy-then-create', imported: true },
  ];
  const summary = { counts: { delete: 1, replace: 2, import: 1 }, total: 3, changes };
  const rows = [{ object: { namespace: 'default', name: 'app' }, state: 'changes', summary, ignored: [] }];
  expect(renderComment({ id: 'id', pull: 1, head: 'a'.repeat(40), rows }, 65_536).match(/^- .*/gm)).toEqual([
    '- **Destroys** the deposed object `00c0ffee` of `db.a` in `default/app`',
    '- **Replaces** `db.b` in `default/app` (create, then destroy)',
    '- **Replaces** `db.c` in `default/app`. This will destroy the imported resource.',
  ]);
});
