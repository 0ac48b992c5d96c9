// A driver whose previews read the planned outputs of dependencies.

import type { Driver, DriverSetup, OpenDriver } from '../../engine/driver.ts';
import type { Bytes } from '../../support/large/bytes.ts';

export function withPlannedInputs(setup: DriverSetup, open: OpenDriver): Driver {
  const driver = open(setup);
  const { planned } = setup.inputs;
  // Only a preview has a folder of its own, in which code may be rewritten.
  if (!planned || !setup.preview) return driver;
  const preview = { setup, planned, driver, open };
  // It loads the HCL parser, which no other job needs.
  const load = () => import('./preview.ts');
  let json: Bytes | undefined;
  return {
    ...driver,
    init: async (options) => (await load()).initPreview(preview, options),
    async plan() {
      const made = await (await load()).planPreview(preview);
      json = made.json;
      return made.plan;
    },
    show: async () => json ?? driver.show(),
  };
}
