import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isBlank } from './changed-files.ts';

test('code is blank if it has only comments and white space, whatever its line ends', () => {
  const comment = fc.stringMatching(/^[a-z "{}#=]{0,20}$/);
  const line = fc.oneof(
    fc.constantFrom('', ' \t'),
    ...['# $', '// $', '/* $\n$ */'].map((form) => comment.map((text) => form.replaceAll('$', () => text))),
  );
  fc.assert(
    fc.property(fc.array(line), fc.constantFrom('', '\uFEFF'), fc.constantFrom('\n', '\r\n'), (lines, mark, end) => {
      expect(isBlank('main.tf', Buffer.from(mark + lines.join(end)))).toBe(true);
      expect(isBlank('main.tf', Buffer.from(mark + [...lines, 'locals {}', ...lines].join(end)))).toBe(false);
    }),
  );
});

test('in other files a # is content', () => {
  expect([isBlank('page.md', Buffer.from('# Title')), isBlank('users.txt', Buffer.from('\n'))]).toEqual([false, true]);
});
