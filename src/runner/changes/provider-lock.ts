import { lockedProviders } from '../../engine/cli/versions.ts';
import { registries } from '../../model/engine.ts';
import type { Context } from '../context.ts';
import { currentLock } from '../initialize.ts';
import { warn } from '../warnings.ts';
import { committedLockIn } from '../workspace/prepare.ts';

const isDefault = (host: string) => Object.values(registries).includes(host);

/** The providers whose versions are not those of the committed lock file. */
function movedProviders(context: Context, committedLock: string | undefined) {
  const committed = lockedProviders(committedLock);
  const own = registries[context.job.inputs.engine.name];
  return lockedProviders(currentLock(context)).flatMap(({ host, name, version }) => {
    const named = committed.filter((entry) => entry.name === name);
    const same = named.find((entry) => entry.host === host);
    // The other engine has written the file.
    const locked = same ?? named.find((entry) => host === own && isDefault(entry.host));
    return locked && locked.version !== version ? [{ name, version, locked, foreign: !same }] : [];
  });
}

/** Whether a saved plan has upgraded providers, although `upgradeOnInit` has been turned off since. */
export async function isPastLockFile(context: Context): Promise<boolean> {
  const { job, host } = context;
  if (job.options.upgrade) return false;
  const committed = committedLockIn(job.inputs, await host.source(job.inputs.tree));
  return movedProviders(context, committed).some(({ foreign }) => !foreign);
}

/** Several providers share a warning, since a plan keeps only so many. */
export function checkProviderLock(context: Context, committedLock: string | undefined): void {
  const own = registries[context.job.inputs.engine.name];
  const moved = movedProviders(context, committedLock);
  for (let from = 0; from < moved.length; from += 8) {
    const some = moved.slice(from, from + 8);
    const facts = some.map(
      ({ name, version, locked }) =>
        `The provider ${name} is at ${version}, and .terraform.lock.hcl has ${locked.version}.`,
    );
    const cures = [
      ...(some.some(({ foreign }) => foreign) ? [`commit a lock file for ${own}`] : []),
      ...(context.job.options.upgrade ? ['set spec.upgradeOnInit to false'] : []),
    ];
    const keep = cures.length ? `To keep to the lock file, ${cures.join(' and ')}, then replan. ` : '';
    warn(context, `${facts.join(' ')} ${keep}To accept the change, commit an upgraded lock file.`);
  }
}
