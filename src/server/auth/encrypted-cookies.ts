// Cookies that only this installation can read or make, so that any replica can take up a session.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { getCookie, setCookie } from 'hono/cookie';
import { keyedHash } from '../../support/hash.ts';
import { type Context, refusal } from '../http.ts';
import { originOf, type Site } from './guards.ts';

/** A browser keeps 4 KB in a cookie, and Node reads 16 KB of headers. An ID token with many groups needs several. */
const partSize = 3800;
const parts = [0, 1, 2];

export function encryptedCookie<T extends object>(
  purpose: string,
  lifeMs: number,
  site: Site,
  planKey: () => string | undefined,
) {
  function key(): Buffer {
    const secret = planKey();
    if (!secret) throw refusal(503, 'The controller is starting.');
    return Buffer.from(keyedHash(secret, 'cookie', purpose), 'hex');
  }

  /** Browsers share cookies among a host's ports, so the name tells two consoles apart. */
  function placeOf(c: Context, part: number) {
    const { protocol, port } = originOf(c, site);
    const secure = protocol === 'https:';
    return { secure, name: `${secure ? '__Host-' : ''}nigari-${purpose}-${port || (secure ? 443 : 80)}-${part}` };
  }

  function store(c: Context, text: string): void {
    for (const part of parts) {
      const { name, secure } = placeOf(c, part);
      const value = text.slice(part * partSize, (part + 1) * partSize);
      // Lax, because people arrive by links in pull requests and chat, and from the OIDC issuer.
      const options = {
        path: '/',
        httpOnly: true,
        sameSite: 'Lax',
        secure,
        maxAge: value ? lifeMs / 1000 : 0,
      } as const;
      if (value || getCookie(c, name)) setCookie(c, name, value, options);
    }
  }

  return {
    write(c: Context, value: T): void {
      const nonce = randomBytes(12);
      const cipher = createCipheriv('aes-256-gcm', key(), nonce);
      const plain = deflateRawSync(JSON.stringify({ value, until: Date.now() + lifeMs }));
      const encrypted = Buffer.concat([cipher.update(plain), cipher.final()]);
      const text = Buffer.concat([nonce, cipher.getAuthTag(), encrypted]).toString('base64url');
      if (text.length > partSize * parts.length) throw refusal(413, 'That token is too large for a session.');
      store(c, text);
    },
    read(c: Context): (T & { until: number }) | undefined {
      const bytes = Buffer.from(parts.map((part) => getCookie(c, placeOf(c, part).name) ?? '').join(''), 'base64url');
      if (!bytes.length) return undefined;
      const secret = key();
      try {
        const cipher = createDecipheriv('aes-256-gcm', secret, bytes.subarray(0, 12), { authTagLength: 16 });
        cipher.setAuthTag(bytes.subarray(12, 28));
        const plain = inflateRawSync(Buffer.concat([cipher.update(bytes.subarray(28)), cipher.final()]));
        const { value, until } = JSON.parse(plain.toString()) as { value: T; until: number };
        return until > Date.now() ? { ...value, until } : undefined;
      } catch {
        return undefined;
      }
    },
    clear: (c: Context): void => store(c, ''),
  };
}
