// The tokens that open an embedded console.

import { randomBytes } from 'node:crypto';
import { isTokenText } from '../../server/auth/sessions.ts';
import { UserError } from '../../support/errors.ts';
import { safeEqual } from '../../support/hash.ts';
import { currentUser } from '../client.ts';

/** No message here quotes an entry: a misplaced token would be in it. */
function namedUsers(list: string) {
  const entries = list.split(',').filter((entry) => entry.trim());
  return entries.map((entry, index) => {
    const [, name, token] = /^([^=\p{Cc}]+?)\s*=\s*([!-~]+)$/u.exec(entry.trim()) ?? [];
    if (!name || !token) throw new UserError(`Entry ${index + 1} of NIGARI_USERS is not NAME=TOKEN.`);
    return { name, token };
  });
}

export function readTokens(env: NodeJS.ProcessEnv) {
  const given = env.NIGARI_TOKEN?.trim();
  const token = given || randomBytes(32).toString('base64url');
  if (!isTokenText(token)) throw new UserError('NIGARI_TOKEN may hold only visible ASCII characters.');
  // Its holder is the account that `nigari approve` would name, so that one person does not count as two.
  const users = [{ name: currentUser(), token }, ...namedUsers(env.NIGARI_USERS ?? '')];
  if (new Set(users.map((user) => user.token)).size < users.length)
    throw new UserError('Two people have the same token. Give each their own in NIGARI_TOKEN and NIGARI_USERS.');

  return {
    generated: given ? undefined : token,
    shortest: Math.min(...users.map((user) => user.token.length)),
    userOf(shown: string): string | undefined {
      // All are compared, so that the time taken does not tell whose token it is.
      return users.filter((user) => safeEqual(shown, user.token))[0]?.name;
    },
  };
}
