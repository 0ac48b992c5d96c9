import { pathToFileURL } from 'node:url';
import { UserError } from '../../support/errors.ts';

/** A checked repository address. */
export interface Remote {
  transport: 'http' | 'ssh' | 'file';
  /** Holds no credentials, so it is safe in arguments and messages. */
  url: string;
  /** The start of `url`, up to where the repository's path begins. */
  root: string;
  /** Scheme, host and port. A credential is sent only to remotes with the same origin. */
  origin: string;
  /** What was embedded in an HTTP URL. */
  login?: { username: string; password: string };
}

const hostName = /^(\w[\w.-]*|\[[\da-f:.]+\])$/i;
const sshUser = /^(\w[\w.+@-]*)?$/;
const scpStyle = /^(?:(\w[\w.+-]*)@)?(\w[\w.-]*):(?![:-]|\/\/)([^@]+)$/;

/** The message never quotes the text: where it does not parse, nobody can tell which part is a password. */
const invalid = () =>
  new UserError(
    'The Git URL is not valid. Write https://host/path, ssh://user@host/path or file:///path, ' +
      'and percent-encode special characters.',
  );

export function parseRemote(text: string): Remote {
  if (/\p{Cc}/u.test(text)) throw invalid();
  const scp = /^(https?|ssh|file):/i.test(text) ? null : scpStyle.exec(text);
  if (scp) {
    const [, user, host = ''] = scp;
    const root = user ? `${user}@${host}:` : `${host}:`;
    return { transport: 'ssh', url: text, root, origin: `ssh://${host.toLowerCase()}:22` };
  }
  if (!/^(https?|ssh|file):\/\/[^?#]*$/i.test(text) || !URL.canParse(text)) throw invalid();
  const url = new URL(text);
  if (url.protocol === 'file:') {
    if (url.host) throw invalid();
    return { transport: 'file', url: url.href, root: 'file:///', origin: 'file://' };
  }
  if (!hostName.test(url.hostname)) throw invalid();
  const username = decode(url.username);
  const path = url.pathname.slice(1);
  if (url.protocol === 'ssh:') {
    if (!sshUser.test(username)) throw invalid();
    const root = `ssh://${username && `${username}@`}${url.host}/`;
    return {
      transport: 'ssh',
      url: root + path,
      root,
      origin: `ssh://${url.hostname.toLowerCase()}:${url.port || 22}`,
    };
  }
  const root = `${url.origin}/`;
  const login = username || url.password ? { username, password: decode(url.password) } : undefined;
  return { transport: 'http', url: root + path, root, origin: url.origin, login };
}

/** Resolves a URL from `.gitmodules` against the repository that holds it. */
export function submoduleRemote(parent: Remote, text: string): Remote {
  const remote = /^\.\.?\//.test(text)
    ? parseRemote(relativeUrl(parent, text))
    : parseRemote(text.startsWith('/') ? pathToFileURL(text).href : text);
  if (remote.transport === 'file' && parent.transport !== 'file') {
    throw new UserError('Only a local repository may have a local submodule. Give it an https, ssh or relative URL.');
  }
  return remote;
}

function relativeUrl(parent: Remote, relative: string): string {
  const parts = parent.url.slice(parent.root.length).replace(/\/+$/, '').split('/');
  for (const part of relative.split('/')) {
    if (part === '.' || part === '') continue;
    if (part !== '..') parts.push(part);
    else if (!parts.pop()) throw new UserError('Its relative URL climbs above the host. Correct it in .gitmodules.');
  }
  return parent.root + parts.join('/');
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw invalid();
  }
}
