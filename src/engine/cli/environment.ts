import { isListedIn } from '../../support/names.ts';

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

/** Variables that would make the engine do something other than what was planned or recorded, and what to do instead. */
const refusals: [RegExp, string][] = [
  [/^TF_CLI_ARGS/, "Put it in spec.runnerPodTemplate.spec.env, where it counts among the plan's inputs."],
  [/^TF_WORKSPACE$/, 'Set spec.workspace.'],
  [/^TF_DATA_DIR$/, "nigari keeps the engine's data itself."],
  [/^TF_INPUT$/, 'The engine has nobody to ask.'],
  [
    /^TF_LOG/,
    "The engine's log holds secrets, so it has to go to a file: pass TF_LOG_PATH too, with an absolute path.",
  ],
];

/** These change no result, and a prefix often matches them by the way. */
const withheld: [RegExp, string][] = [
  [/^NIGARI_/, "It is nigari's own."],
  [/^TF_PLUGIN_CACHE_DIR$/, 'nigari has a provider cache of its own.'],
];

const reasonIn = (list: [RegExp, string][], name: string) => list.find(([pattern]) => pattern.test(name))?.[1];

/** The variables that match a name, or a prefix followed by `*`. */
export function pickEnv(env: NodeJS.ProcessEnv, patterns: string[]): Record<string, string> {
  const picked = Object.keys(env).filter((name) => isListedIn(patterns, name));
  return Object.fromEntries(picked.map((name) => [name, env[name] ?? '']));
}

/** Sorts the variables that `--pass-env` matches into those that the engine gets, and messages about the others. */
export function passEnv(env: NodeJS.ProcessEnv, patterns: string[], workspace?: string) {
  const matched = pickEnv(env, patterns);
  const result = { env: {} as Record<string, string>, refusals: [] as string[], warnings: [] as string[] };
  for (const [name, value] of Object.entries(matched)) {
    const logsToFile = name.startsWith('TF_LOG') && matched.TF_LOG_PATH?.startsWith('/');
    const [refusal, warning] = [logsToFile ? undefined : reasonIn(refusals, name), reasonIn(withheld, name)];
    const holdsAnyway =
      !value || (name === 'TF_WORKSPACE' && value === workspace) || (name === 'TF_INPUT' && /^(0|false)$/i.test(value));
    if (warning) result.warnings.push(`--pass-env matches ${name}, which is not passed. ${warning}`);
    else if (!refusal) result.env[name] = value;
    else if (!holdsAnyway) result.refusals.push(`--pass-env matches ${name}, which cannot be passed. ${refusal}`);
  }
  return result;
}

export const basicEnv = (env: NodeJS.ProcessEnv) => pickEnv(env, basics);

export const engineEnv = (...layers: Record<string, string>[]): Record<string, string> =>
  Object.assign({ CHECKPOINT_DISABLE: '1' }, ...layers, { TF_IN_AUTOMATION: '1', TF_INPUT: '0' });
