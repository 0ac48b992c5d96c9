import { mkdirSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { V1Container, V1Pod } from '@kubernetes/client-node';
import type { Cluster } from '../cluster/cluster.ts';
import type { Image } from '../image/image.ts';
import { containerEnv, type Env, expand } from './env.ts';
import type { Mount, SandboxSpec } from './sandbox.ts';
import { mountedDir, volumeDir } from './volumes.ts';

export interface Host {
  cluster: Cluster;
  image: Image;
  binds: string[];
  env: Env;
}

export const terminationLog = (podDir: string, container: V1Container) => join(podDir, `${container.name}.message`);

/** Works out how to run a container. Throws what a kubelet reports as CreateContainerConfigError. */
export async function sandboxSpec(
  host: Host,
  pod: V1Pod,
  podDir: string,
  container: V1Container,
): Promise<SandboxSpec> {
  const { User, Entrypoint, Cmd = [], WorkingDir } = host.image.config;
  const [imageUid = 0, imageGid = 0] = User.split(':').map(Number);
  const security = { ...pod.spec?.securityContext, ...container.securityContext };
  const uid = security.runAsUser ?? imageUid;
  if (security.runAsNonRoot && uid === 0) throw new Error("container's runAsUser breaks non-root policy");

  const hostname = pod.spec?.hostname ?? (pod.metadata?.name ?? '').slice(0, 63);
  const env = await containerEnv(host.cluster, pod, container, (name) => volumeDir(podDir, name));
  const command = container.command?.map((word) => expand(word, env));
  const args = container.args?.map((word) => expand(word, env));
  return {
    argv: [...(command ?? Entrypoint), ...(args ?? (command ? [] : Cmd))],
    env: { ...imageEnv(host), HOSTNAME: hostname, ...env },
    uid,
    gid: security.runAsGroup ?? imageGid,
    hostname,
    cwd: container.workingDir ?? WorkingDir,
    mounts: [
      ...volumeMounts(pod, podDir, container),
      ...(await kubeletFiles(pod, podDir, container, hostname)),
      ...host.binds.map((path) => ({ from: path, to: path, writable: true })),
    ],
  };
}

function imageEnv({ image, env }: Host): Env {
  const own: Env = Object.fromEntries(image.config.Env.map((entry) => entry.split(/=(.*)/s)));
  return { ...own, ...env, PATH: [env.PATH, own.PATH].filter(Boolean).join(':') };
}

function volumeMounts(pod: V1Pod, podDir: string, container: V1Container): Mount[] {
  return (container.volumeMounts ?? []).map(({ name, mountPath, subPath = '', readOnly }) => {
    const { emptyDir, persistentVolumeClaim } = pod.spec?.volumes?.find((volume) => volume.name === name) ?? {};
    const from = join(mountedDir(pod, podDir, name), subPath);
    if (persistentVolumeClaim) mkdirSync(from, { recursive: true });
    // In the image /var/run is an absolute link, which bubblewrap would follow outside the new root.
    const to = mountPath.replace(/^\/var\/run\//, '/run/');
    return { from, to, writable: !readOnly && Boolean(emptyDir ?? persistentVolumeClaim) };
  });
}

async function kubeletFiles(pod: V1Pod, podDir: string, container: V1Container, hostname: string): Promise<Mount[]> {
  const hosts = [{ ip: '127.0.0.1', hostnames: ['localhost', hostname] }, ...(pod.spec?.hostAliases ?? [])];
  const hostsFile = join(podDir, `${container.name}.hosts`);
  await writeFile(hostsFile, hosts.map(({ ip, hostnames = [] }) => `${ip} ${hostnames.join(' ')}\n`).join(''));
  // With no name server, a pod resolves no outside host.
  await writeFile(join(podDir, 'resolv.conf'), '');
  const messageFile = terminationLog(podDir, container);
  await writeFile(messageFile, '');
  return [
    { from: hostsFile, to: '/etc/hosts' },
    { from: join(podDir, 'resolv.conf'), to: '/etc/resolv.conf' },
    { from: messageFile, to: container.terminationMessagePath ?? '/dev/termination-log', writable: true },
  ];
}
