// Separates an object's credentials from its other inputs. An approval is for an effect, and who signs the requests
// does not change that.

import {
  isCredential,
  isCredentialVariable,
  isEphemeralCredential,
  namesPlaceOrRole,
} from '../../model/credentials.ts';
import type { Backend, JobInputs } from '../../model/job.ts';
import { parseJson } from '../../support/json.ts';
import { isListedIn } from '../../support/names.ts';

type Rules = Pick<JobInputs, 'rotating' | 'ephemeral'>;
type Values<T> = Record<string, T>;
type MappedFile = NonNullable<JobInputs['files']>[number];

const variablePrefix = 'TF_VAR_';

/** The root variable that an environment variable sets. */
export const variableSetBy = (name: string): string | undefined =>
  name.startsWith(variablePrefix) ? name.slice(variablePrefix.length) : undefined;

/** Tells which inputs are credentials as a whole. */
export function rotationOf({ rotating = [], ephemeral = [] }: Rules) {
  const isListed = (name: string) => isListedIn(rotating, name);
  const variable = (name: string) =>
    isListed(name) || isListed(variablePrefix + name) || (ephemeral.includes(name) && isEphemeralCredential(name));
  return {
    variable,
    env(name: string): boolean {
      const set = variableSetBy(name);
      return set === undefined ? isListed(name) || isCredentialVariable(name) : variable(set);
    },
    setting: (name: string) => isListed(name) || (isCredential(name) && !namesPlaceOrRole(name)),
    file: ({ location, path }: MappedFile) =>
      isListed(path) || isListed(`./${path}`) || isListed(`${location}/${path}`),
  };
}

/** Stands for the value of a variable or file. That it is set still counts, since a module can tell. */
export const anyValue = '(rotating)';

/** A connection string says where to connect, and with which password. */
const withoutPassword = (text: string) =>
  text.replace(/(:\/\/[^\s:/@]*):[^\s/@]*@/g, '$1@').replace(/(^|[\s;?&])password=('[^']*'|[^\s;&]*)/gi, '$1');

const stringArgument = /\b([A-Za-z_][\w-]*)(\s*=\s*)"(?:[^"\\\n]|\\.)*"/g;

function mapValues<T>(values: Values<T>, keep: (name: string, value: T) => T | undefined): Values<T> {
  const kept = Object.entries(values).map(([name, value]) => [name, keep(name, value)]);
  return Object.fromEntries(kept.filter(([, value]) => value !== undefined));
}

interface Rotated extends Rules, Pick<JobInputs, 'env' | 'backend' | 'backendSettings' | 'cliConfig'> {
  variables: Values<unknown>;
  mapped?: MappedFile[];
  phases?: Values<Values<string>>;
}

/** The inputs as the fingerprint sees them. Those without any credential come back as they are. */
export function withoutCredentials<T extends Rotated>(inputs: T): T {
  const rotates = rotationOf(inputs);
  const hcl = (text: string) =>
    text.replace(stringArgument, (argument, name: string, equals: string) =>
      rotates.setting(name) ? `${name}${equals}""` : withoutPassword(argument),
    );
  const environment = (env: Values<string>) =>
    mapValues(env, (name, value) => {
      if (variableSetBy(name) !== undefined) return rotates.env(name) ? anyValue : value;
      if (rotates.env(name)) return undefined;
      // These may set variables, too.
      return name.startsWith('TF_CLI_ARGS') ? value : withoutPassword(value);
    });
  function backend(given: Backend): Backend {
    if (given.kind === 'cloud') return { ...given, token: undefined };
    return given.kind === 'custom' ? { ...given, hcl: hcl(given.hcl) } : given;
  }
  return {
    ...inputs,
    env: environment(inputs.env),
    phases: inputs.phases && mapValues(inputs.phases, (_phase, env) => environment(env)),
    variables: mapValues(inputs.variables, (name, value) => (rotates.variable(name) ? anyValue : value)),
    mapped: inputs.mapped?.map((file) => (rotates.file(file) ? { ...file, content: anyValue } : file)),
    backend: backend(inputs.backend),
    backendSettings: mapValues(inputs.backendSettings ?? {}, (name, value) =>
      rotates.setting(name) ? undefined : withoutPassword(value),
    ),
    cliConfig: inputs.cliConfig && hcl(inputs.cliConfig),
  };
}

/** By name. The variables file goes before the environment. */
export function givenVariables({ env, variables }: Pick<JobInputs, 'env' | 'variables'>): Record<string, unknown> {
  const inEnv = Object.entries(env).flatMap(([name, value]) => {
    const variable = variableSetBy(name);
    return variable === undefined ? [] : [[variable, value]];
  });
  return { ...Object.fromEntries(inEnv), ...Object(parseJson(variables)) };
}
