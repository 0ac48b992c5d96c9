import fc from 'fast-check';
import { expect, test } from 'vitest';
import { valuesInTfvars } from './decryption.ts';

test.each([
  ['a = "one" # "comment"\r\n/* "more" */ b2 = 12345', ['one', '12345']],
  ['url = "https://host/#part"', ['https://host/#part']],
  ['map = { "key" = "one", "other": ["two"] }', ['one', 'two']],
  ['key = <<-EOT\n  line one\n  line "two"\n  EOT\nb = "x"', ['line one\nline "two"', 'x']],
  ['key = <<END-KEY\nsecret words\nEND-KEY\n', ['secret words']],
  ['a = "caf\\u00e9 $${x} \\U0001F600"', ['café ${x} 😀']],
])('%j', (text, values) => expect(valuesInTfvars(text)).toEqual(values));

test('each string is found as the engine reads it', () => {
  const quoted = (value) => JSON.stringify(value).replace(/([$%])\{/g, '$1$1{');
  fc.assert(
    fc.property(fc.array(fc.string({ unit: fc.constantFrom(...'a#/*"\\\n{ =<1é') })), (values) => {
      expect(valuesInTfvars(values.map((value, index) => `v${index} = ${quoted(value)}`).join('\n'))).toEqual(values);
    }),
  );
});
