import { expect, test } from 'vitest';
import { visible } from './wording.ts';

test('characters that cannot be seen, or that look like a space, are named', () => {
  expect(visible('a b\u00a0c\u200bd\u202ee\n\tf\r')).toBe('a b‹U+00A0›c‹U+200B›d‹U+202E›e\n\tf␍');
});
