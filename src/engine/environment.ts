/** What an engine needs from its machine in order to run at all. Credentials are not among it. */
const basics = [
  'PATH',
  'HOME',
  'USER',
  'LOGNAME',
  'TMPDIR',
  'TZ',
  'LANG',
  'LC_*',
  'XDG_CONFIG_HOME',
  'XDG_DATA_HOME',
  'XDG_CACHE_HOME',
  'HTTP_PROXY',
  'HTTPS_PROXY',
  'NO_PROXY',
  'http_proxy',
  'https_proxy',
  'no_proxy',
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
  'GIT_SSL_CAINFO',
  'TF_CLI_CONFIG_FILE',
  'CHECKPOINT_DISABLE',
  'AWS_EC2_METADATA_DISABLED',
];

/** Variables that would make the engine do something other than what was planned, recorded or hidden. */
const reserved = /^(TF_(CLI_ARGS.*|WORKSPACE|DATA_DIR|LOG.*)|NIGARI_.*)$/;

/** The variables that match a name, or a prefix followed by `*`. */
export function pickEnv(env: NodeJS.ProcessEnv, patterns: string[]): Record<string, string> {
  const wanted = (name: string) =>
    patterns.some((pattern) => (pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern));
  const picked = Object.entries(env).filter(([name]) => wanted(name) && !reserved.test(name));
  return Object.fromEntries(picked.map(([name, value]) => [name, value ?? '']));
}

export const basicEnv = (env: NodeJS.ProcessEnv) => pickEnv(env, basics);

export const engineEnv = (...layers: Record<string, string>[]): Record<string, string> =>
  Object.assign({ CHECKPOINT_DISABLE: '1' }, ...layers, { TF_IN_AUTOMATION: '1', TF_INPUT: '0' });
