import { UserError } from '../../../support/errors.ts';

export interface Credentials {
  token(): Promise<string>;
  /** If there is one, the token is sent as its password and not as a bearer token. */
  username?: string;
  /** Forgets a token that the forge has refused, if another can be had. */
  discard?(token: string): void;
  /** The login that these credentials write as, if the forge cannot be asked with the token. */
  login?(): Promise<string>;
}

export interface Grant {
  token: string;
  lifetimeMs: number;
}

/** The values of keys that belong together, or undefined if the Secret has a plain token instead. */
export function keyGroup<Key extends string>(secret: Record<string, string>, keys: Record<Key, string>) {
  const names = Object.values<string>(keys);
  const missing = names.filter((name) => !secret[name]?.trim());
  if (missing.length === 0) {
    const entries = Object.entries<string>(keys).map(([key, name]) => [key, secret[name]?.trim()]);
    return Object.fromEntries(entries) as Record<Key, string>;
  }
  if (secret.token?.trim()) return undefined;
  throw new UserError(
    missing.length < names.length
      ? `The forge's Secret lacks ${missing.join(' and ')}.`
      : `The forge's Secret needs the key token, or the keys ${names.join(', ')}.`,
  );
}

export function plainToken(secret: Record<string, string>): Credentials {
  const token = secret.token?.trim();
  if (!token) throw new UserError("The forge's Secret needs the key token.");
  if (!/^[!-~]+$/.test(token)) throw new UserError("The key token of the forge's Secret must be one word of ASCII.");
  return { token: async () => token };
}

/** Caches a short-lived token. It is renewed early, so that it does not expire in the middle of a Git fetch. */
export function renewingToken(first?: string) {
  let current = first ? { token: first, renewAt: Infinity } : undefined;
  let renewal: Promise<string> | undefined;
  return {
    async token(obtain: () => Promise<Grant>): Promise<string> {
      if (current && Date.now() < current.renewAt) return current.token;
      renewal ??= obtain()
        .then(({ token, lifetimeMs }) => {
          current = { token, renewAt: Date.now() + lifetimeMs - Math.min(5 * 60_000, lifetimeMs / 2) };
          return token;
        })
        .finally(() => {
          renewal = undefined;
        });
      return renewal;
    },
    discard(token: string) {
      if (current?.token === token) current = undefined;
    },
  };
}

/** Caches the first successful result. After a failure, the next call asks again. */
export function memoized<T>(ask: () => Promise<T>): () => Promise<T> {
  let answer: Promise<T> | undefined;
  return () => {
    answer ??= ask().catch((error) => {
      answer = undefined;
      throw error;
    });
    return answer;
  };
}
