import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pgpKeysIn } from './pgp.ts';
import { splitCommit, splitTag } from './signed.ts';
import { sshKeysIn } from './ssh.ts';

const armoured = (name: string, body = 'AAAA') => `-----BEGIN ${name}-----\n\n${body}\n-----END ${name}-----\n`;
const signature = armoured('PGP SIGNATURE');
const header = (name: string) => `${name} ${signature.trimEnd().replaceAll('\n', '\n ')}\n`;
const messages = fc
  .array(fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom(header('gpgsig'), signature, '\n', '\r\n')))
  .map((parts) => `${parts.join('')}\n`);

test("a commit's signature is its gpgsig header, whatever its message and other headers hold", () => {
  fc.assert(
    fc.property(messages, fc.constantFrom('', header('mergetag'), 'encoding latin1\n'), (message, other) => {
      const payload = `tree 1\n${other}\n${message}`;
      expect(splitCommit(payload)).toEqual({ payload });
      const signed = `tree 1\n${header('gpgsig')}${other}${header('gpgsig-sha256')}\n${message}`;
      expect(splitCommit(signed)).toEqual({ payload, signature });
    }),
  );
});

test("a tag's signature is the last one, and nothing of the tag is lost", () => {
  fc.assert(
    fc.property(messages, (message) => {
      const payload = `object 1\n\n${message}`;
      expect(splitTag(payload + signature)).toEqual({ payload, signature });
      const parts = splitTag(payload);
      expect(parts.payload + (parts.signature ?? '')).toBe(payload);
    }),
  );
});

test('SSH keys lose their options and comments', () => {
  const types = fc.constantFrom('ssh-ed25519', 'ecdsa-sha2-nistp256', 'sk-ssh-ed25519@openssh.com');
  const starts = fc.constantFrom('', '  ', 'ada@example.com ', 'no-pty,from="10.0.0.1" ');
  fc.assert(
    fc.property(fc.array(fc.tuple(starts, types, fc.string())), (lines) => {
      const text = lines.map(([start, type, comment]) => `${start}${type} AAAAC3+/= ${comment}\n\n# note`).join('\n');
      expect(sshKeysIn(text)).toEqual(lines.map(([, type]) => `${type} AAAAC3+/=`));
      expect(sshKeysIn(`${text}\nno key`)).toEqual([]);
    }),
  );
});

test.for(['ada@example.com valid-before="20240101"', 'expiry-time="20240101"', '@revoked', '* cert-authority'])(
  'an SSH key is not trusted without the limit that its line gives it: %s',
  (limit) => expect(sshKeysIn(`${limit} ssh-ed25519 AAAAC3+/=`)).toEqual([]),
);

test('of armoured blocks, only public keys are taken', () => {
  const key = armoured('PGP PUBLIC KEY BLOCK');
  const text = `note\n${key.replaceAll('\n', '\n  ')}${armoured('PGP PRIVATE KEY BLOCK')}${key}`;
  expect(pgpKeysIn(text)).toEqual([key, key]);
  expect(pgpKeysIn(key.trim() + key)).toEqual([key.trim(), key]);
  for (const mark of ['#', '# ', '// ']) expect(pgpKeysIn(key.replace(/^/gm, mark))).toEqual([]);
});
