import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { createApi } from '../src/kubernetes/api.ts';
import { connectionFor } from '../src/kubernetes/config.ts';
import { kinds, sourceKinds } from '../src/kubernetes/kinds.ts';
import type { TerraformResource } from '../src/kubernetes/terraform-resource.ts';
import { readyOf } from '../src/model/status.ts';
import { installNigari, kubeconfigFor, startCluster } from '../test/support/cluster.ts';
import { startNode } from '../test/support/node.ts';
import { toolBin } from '../test/support/tools.ts';
import { type Row, sample, time, until } from './measure.ts';
import { createProject, nigariBin, serveModule, stampingEngine, terraformWith } from './project.ts';

/** A real control plane, the controller under the chart's service account, and a runner pod on the stand-in node. */
export async function warmRunner(scratch: string): Promise<Row> {
  const cluster = await startCluster();
  const undo: (() => unknown)[] = [cluster.stop];
  try {
    await installNigari(cluster);
    const project = createProject(scratch);
    const engine = stampingEngine(project.dir);
    const env = { PATH: dirname(engine.path), TF_CLI_CONFIG_FILE: project.env.TF_CLI_CONFIG_FILE };
    const node = await startNode(cluster, {
      namespace: 'default',
      binds: [project.dir, join(toolBin('engines'), '../..')],
      env,
    });
    const { artifact, close } = await serveModule(project.dir);
    undo.unshift(node.stop, close);

    const api = createApi(await connectionFor({ kubeconfig: cluster.kubeconfig }));
    const name = { namespace: 'default', name: 'app' };
    const source = { metadata: name, spec: { url: 'https://git.invalid/app' } };
    await api.create(sourceKinds.GitRepository, source);
    await api.patch(sourceKinds.GitRepository, name, { status: { artifact } }, 'status');
    const kubeconfig = await kubeconfigFor(cluster, { serviceAccount: 'nigari', namespace: 'nigari-system' });
    const controller = spawn(process.execPath, [nigariBin, 'controller', '--kubeconfig', kubeconfig], {
      env: project.env,
      stdio: 'ignore',
    });
    undo.unshift(() => controller.kill() && once(controller, 'exit'));

    const { change } = await sample({
      async change(round) {
        const plans = engine.plans();
        const object = terraformWith(`edit ${round}`, { sourceRef: { kind: 'GitRepository', name: 'app' } });
        const ms = await time(async () => {
          await api.apply(kinds.Terraform, name, object);
          await until(() => engine.plans() > plans || undefined, 1);
        });
        await until(async () => {
          const { metadata, status } = (await api.get<TerraformResource>(kinds.Terraform, name)) ?? {};
          return (
            (status?.observedGeneration === metadata?.generation && readyOf(status)?.status === 'True') || undefined
          );
        }, 100);
        return ms;
      },
    });
    return { work: 'Spec change to engine start in a warm pod', nigari: change, goal: '500 ms', limitMs: 500 };
  } finally {
    for (const step of undo) await step();
  }
}
