import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDiagnostics } from './diagnostics.ts';
import { readPlanJson } from './plan-json.ts';

test('errors are read with their place, whatever their words and wrapping', () => {
  const words = fc.array(fc.stringMatching(/^[a-z]{3,9}$/), { minLength: 1, maxLength: 6 });
  const error = fc.record({ summary: words, detail: words, line: fc.integer({ min: 1, max: 999 }) });
  fc.assert(
    fc.property(fc.array(error), (errors) => {
      const text = errors.map(
        ({ summary, detail, line }) =>
          `\nWarning: skipped\n\nError: ${summary.join(' ')}\n\n  with a.b,\n  on ../m/x.tf line ${line}, in resource:\n   ${line}: code\n\n${detail.join('\n')}\n`,
      );
      expect(parseDiagnostics(text.join(''))).toEqual(
        errors.map(({ summary, detail, line }) => ({
          summary: summary.join(' '),
          detail: detail.join(' '),
          file: '../m/x.tf',
          line,
          address: 'a.b',
        })),
      );
    }),
  );
});

test("a plan's digest follows its changes, and not their order or its time", () => {
  const change = fc.record({
    address: fc.string(),
    change: fc.record({ actions: fc.constantFrom(['create'], ['delete', 'create']), after: fc.nat() }),
  });
  const digest = (resource_changes, timestamp) =>
    readPlanJson(Buffer.from(JSON.stringify({ resource_changes, timestamp }))).digest;
  fc.assert(
    fc.property(fc.array(change, { minLength: 1 }), (changes) => {
      const idle = { address: 'idle', change: { actions: ['no-op'] } };
      expect(digest([...changes.toReversed(), idle], 1)).toBe(digest(changes, 2));
      expect(digest([{ ...changes[0], change: { ...changes[0].change, after: -1 } }, ...changes.slice(1)])).not.toBe(
        digest(changes),
      );
    }),
  );
});
