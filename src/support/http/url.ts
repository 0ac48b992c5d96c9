/** An HTTP or HTTPS URL, or undefined if the text is not one. */
export function httpUrl(text: string, base?: URL): URL | undefined {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  return url && isHttp(url) ? url : undefined;
}

export const isHttp = ({ protocol }: URL): boolean => protocol === 'http:' || protocol === 'https:';

/** A URL without its user, password and query, any of which may be a credential. */
export const shownUrl = (url: URL): string => `${url.origin}${url.pathname}`;

/** The host of a URL, without the brackets around an IPv6 address. */
export const bareHost = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

/** The value of an `Authorization` header. */
export const basicLogin = (username: string, password: string): string =>
  `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;

/** The same for the user and password in a URL, if it has any. */
export function basicLoginIn({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return basicLogin(decodeURIComponent(username), decodeURIComponent(password));
}

const defaultPorts: Record<string, number> = { 'http:': 80, 'https:': 443, 'socks5:': 1080 };

export const portOf = ({ port, protocol }: URL): number => Number(port || defaultPorts[protocol]);
