import { lockedProviders } from '../../engine/formats/lock-file.ts';
import { registries } from '../../model/inputs/engine.ts';
import type { Job } from '../../model/job.ts';
import { type Remark, warning } from './remarks.ts';

const isDefault = (host: string) => Object.values(registries).includes(host);

/** The providers whose versions are not those of the committed lock file. */
function movedProviders(job: Job, committedLock?: string, currentLock?: string) {
  const committed = lockedProviders(committedLock);
  const own = registries[job.inputs.engine.name];
  return lockedProviders(currentLock).flatMap(({ host, name, version }) => {
    const named = committed.filter((entry) => entry.name === name);
    const same = named.find((entry) => entry.host === host);
    // The other engine has written the file.
    const locked = same ?? named.find((entry) => host === own && isDefault(entry.host));
    return locked && locked.version !== version ? [{ name, version, locked, foreign: !same }] : [];
  });
}

/** Whether a saved plan has upgraded providers, although `upgradeOnInit` has been turned off since. */
export const isPastLockFile = (job: Job, committedLock?: string, currentLock?: string): boolean =>
  !job.options.upgrade && movedProviders(job, committedLock, currentLock).some(({ foreign }) => !foreign);

/** Several providers share a warning, since a plan keeps only so many. */
export function checkProviderLock(job: Job, committedLock?: string, currentLock?: string): Remark[] {
  const own = registries[job.inputs.engine.name];
  const moved = movedProviders(job, committedLock, currentLock);
  const warnings: Remark[] = [];
  for (let from = 0; from < moved.length; from += 8) {
    const some = moved.slice(from, from + 8);
    const facts = some.map(
      ({ name, version, locked }) =>
        `The provider ${name} is at ${version}, and .terraform.lock.hcl has ${locked.version}.`,
    );
    const cures = [
      ...(some.some(({ foreign }) => foreign) ? [`commit a lock file for ${own}`] : []),
      ...(job.options.upgrade ? ['set spec.upgradeOnInit to false'] : []),
    ];
    const keep = cures.length ? `To keep to the lock file, ${cures.join(' and ')}, then replan. ` : '';
    warnings.push(warning(`${facts.join(' ')} ${keep}To accept the change, commit an upgraded lock file.`));
  }
  return warnings;
}
