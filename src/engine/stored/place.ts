import type { EngineSession } from '../cli/process.ts';

/** A backend's settings as `init` recorded them, and what the engine completes them from. */
export interface BackendPlace extends Pick<EngineSession, 'cwd' | 'env' | 'signal'> {
  config: Record<string, unknown>;
  workspace: string;
}

/** A setting, or else the first of the variables that stand in for it. */
export function setting({ config, env }: BackendPlace, name: string, ...variables: string[]): string | undefined {
  return [config[name], ...variables.map((variable) => env[variable])].find(
    (value): value is string => typeof value === 'string' && value !== '',
  );
}

export const patience = ({ signal }: BackendPlace): AbortSignal =>
  AbortSignal.any([signal, AbortSignal.timeout(20_000)]);
