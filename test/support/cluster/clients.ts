import { join } from 'node:path';
import { runProgram } from '../processes.ts';
import { repoRoot, toolBin } from '../tools.ts';
import type { Cluster } from './cluster.ts';

export const chartDir = join(repoRoot, 'charts', 'nigari');

function client(name: string, cluster: Cluster, args: string[], input?: string) {
  const env = { PATH: process.env.PATH, HOME: cluster.dir };
  return runProgram(join(toolBin('kubernetes'), name), [`--kubeconfig=${cluster.kubeconfig}`, ...args], env, input);
}

/** Runs kubectl as the admin. For another identity, pass `{ ...cluster, kubeconfig }`. */
export const kubectl = (cluster: Cluster, args: string[], input?: string) => client('kubectl', cluster, args, input);

export const helm = (cluster: Cluster, args: string[], input?: string) => client('helm', cluster, args, input);

/** Installs the built CRDs and the chart. No node serves nigari-system, so the chart's own pod stays Pending. */
export async function installNigari(cluster: Cluster) {
  const crds = await runProgram(process.execPath, [join(repoRoot, 'dist', 'nigari.js'), 'crds', '--sources'], {});
  await kubectl(cluster, ['apply', '--server-side', '-f', '-'], crds);
  const release = ['nigari', chartDir, '--namespace=nigari-system', '--create-namespace'];
  await helm(cluster, ['upgrade', '--install', ...release, '--set=crds.install=false,sources=native']);
  await kubectl(cluster, ['wait', '--for=condition=Established', '--timeout=120s', 'crd', '--all']);
}
