// A module that lists a folder gets no error for a file that the source left out: it destroys that file's resource.
import type { PlanContent } from '../engine/plan-json.ts';
import { isExcludedByDefault, lacksDefaults } from '../source/flux-exclusions.ts';
import type { Context } from './context.ts';
import { hold } from './warnings.ts';

const keysOf = (address: string) => [...address.matchAll(/\["((?:[^"\\]|\\.)+)"\]/g)].map(([, key = '']) => key);

/** Holds a plan that destroys an instance whose key names a file that this source cannot hold. */
export function checkOmittedFiles(context: Context, plan: PlanContent | undefined): void {
  const { omissions, destroy } = context.job.inputs;
  if (destroy || !lacksDefaults(omissions)) return;
  const lost = plan?.changes.find(
    ({ action, address, reason }) =>
      action === 'delete' &&
      (reason === 'delete_because_each_key' || reason === 'delete_because_no_module') &&
      keysOf(address).some((key) => isExcludedByDefault(key.replace(/^\/+/, ''))),
  );
  if (lost) hold(context, `The plan destroys ${lost.address}, whose file may only have been left out. ${omissions}`);
}
