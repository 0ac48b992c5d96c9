import manifest from '../../../../package.json' with { type: 'json' };
import { type GlobalOptions, onCluster } from '../../options.ts';
import { printResult } from '../../output/print.ts';

async function controllerImages(options: GlobalOptions): Promise<string[]> {
  const [{ clusterApi }, { controllerPods }] = await Promise.all([
    import('../../connection/connect.ts'),
    import('../cluster/controller-logs.ts'),
  ]);
  const containers = (await controllerPods(await clusterApi(options))).flatMap(({ spec }) => spec.containers);
  return [...new Set(containers.filter(({ name }) => name === 'controller').map(({ image }) => image))];
}

export async function version(options: GlobalOptions): Promise<void> {
  const controllers = onCluster(options) ? await controllerImages(options) : undefined;
  const lines = [`nigari ${manifest.version}`];
  if (controllers) lines.push(`controller: ${controllers.join(', ') || 'none found'}`);
  printResult(options, { version: manifest.version, node: process.versions.node, controllers }, () => lines.join('\n'));
}
