// Chooses the driver for a job.

import { cliDriver } from './cli/driver.ts';
import { isCloudBackend } from './cloud/config.ts';
import { cloudDriver } from './cloud/driver.ts';
import type { Driver, DriverSetup } from './driver.ts';
import { terragruntDriver } from './terragrunt/driver.ts';

export const openDriver = (setup: DriverSetup): Driver =>
  setup.inputs.terragrunt ? terragruntDriver(setup, setup.inputs.terragrunt, wrapped) : wrapped(setup);

const wrapped = (setup: DriverSetup): Driver => setup.wrap?.(setup, engineDriver) ?? engineDriver(setup);

function engineDriver(setup: DriverSetup): Driver {
  const local = cliDriver(setup);
  const cloud = cloudDriver(setup, local);
  // A `cloud` block may be in any file of the module, so only the backend that `init` has recorded tells.
  const chosen = () => (isCloudBackend(local.state.backend().type) ? cloud : local);
  return {
    ...local,
    plan: (request) => chosen().plan(request),
    show: () => chosen().show(),
    apply: (plan, watch) => chosen().apply(plan, watch),
  };
}
