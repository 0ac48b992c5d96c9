// Whether an engine may go on from a state that another one wrote.
import gt from 'semver/functions/gt.js';
import valid from 'semver/functions/valid.js';
import { type EngineRef, engineTitles, type KnownEngine, upstreamOpenTofu } from '../../model/inputs/engine.ts';

type Running = Pick<EngineRef, 'name' | 'version'>;

const isNewer = (version: string | undefined, than: string) =>
  Boolean(version && valid(version) && valid(than) && gt(version, than));

/** Why a person has to agree, and how to avoid the change. Versions of the two products are never compared. */
export function engineChange(
  { name, version, migrated }: KnownEngine,
  running: Running,
  use = 'this plan is by',
): string | undefined {
  const now = `${use} ${engineTitles[running.name]} ${running.version}`;
  if (name && name !== running.name) {
    const before = [engineTitles[name], version].filter(Boolean).join(' ');
    const cure = `set spec.engine to ${name}${version ? ` and, if it is not installed, spec.engineVersion to ${version}` : ''}`;
    return `The engine has changed: state belongs to ${before}, and ${now}. An apply moves state to ${engineTitles[running.name]}. To stay with ${engineTitles[name]}, ${cure}.`;
  }
  const risk = 'An older engine ignores what it does not know of state, and may destroy what was marked to be kept.';
  if (isNewer(version, running.version)) {
    return name
      ? `State was written by ${engineTitles[name]} ${version}, and ${now}, which is older. ${risk} Set spec.engineVersion to ${version} or later.`
      : `State was written by version ${version} of OpenTofu or Terraform, and ${now}, which is older or another engine. ${risk} Set spec.engine and spec.engineVersion to the one that wrote it.`;
  }
  if (!version && migrated && running.name === 'tofu' && isNewer(upstreamOpenTofu, running.version))
    return `tofu-controller ships OpenTofu ${upstreamOpenTofu}, and ${now}, which is older. The version that wrote state cannot be read from its backend. ${risk} Set spec.engineVersion to the version that tofu-controller ran.`;
  return undefined;
}
