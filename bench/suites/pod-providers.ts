// Each plan is made on a new runner pod, with --runner-provider-cache. The provider comes as a zip, as from a registry.
import { statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { packedMirror } from '../../test/support/packed-mirror.ts';
import { terraform } from '../../test/support/worlds/manifests.ts';
import { exec, type Row, spread, until } from '../measure.ts';
import { moduleNames, modulesFor } from '../project.ts';
import type { Rig } from '../rigs/rig.ts';

const pods = 5;
const code = (name: string) => `# ${name}\nresource "random_id" "id" {\n  byte_length = 4\n}\n`;

export async function podProviders(rig: Rig): Promise<Row[]> {
  const mirror = { name: 'TF_CLI_CONFIG_FILE', value: packedMirror(rig.dir, 'random') };
  const zips = (await exec('find', [join(rig.dir, 'packed'), '-name', '*.zip'])).stdout.trim().split('\n');
  const [without, cached] = [moduleNames(0, pods), moduleNames(pods, 2 * pods)];
  await (await rig.commit(modulesFor([...without, ...cached], code)))();

  async function downloads(names: string[], ...flags: string[]): Promise<number> {
    const running = await rig.start(...flags);
    let count = 0;
    for (const name of names) {
      for (const zip of zips) utimesSync(zip, 0, new Date());
      // Objects whose variables differ share no pod.
      await rig.declare([
        terraform(name, { runnerPodTemplate: { spec: { env: [mirror, { name: 'POD', value: name }] } } }),
      ]);
      await until(() => rig.ledger(name).run?.plan, 100);
      // The engine's log says that it installs a provider even if it takes it from the cache.
      if (zips.some((zip) => statSync(zip).atimeMs > 0)) count += 1;
    }
    await running.stop();
    return count;
  }
  const baseline = spread([await downloads(without)]);
  const nigari = spread([await downloads(cached, '--runner-provider-cache={}')]);
  return [
    {
      work: `Downloads of a provider by ${pods} new runner pods`,
      unit: 'count',
      nigari,
      baseline,
      goal: '1',
      limit: 1,
    },
  ];
}
