// A real control plane on loopback. It has no scheduler and no kubelet: see node.ts.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, runProgram, type Server, startServer } from '../processes.ts';
import { removeScratch } from '../scratch.ts';
import { toolBin } from '../tools.ts';
import { api } from './api.ts';
import { auditFlags } from './audit.ts';
import { makeCertificates, writeKubeconfig } from './identities.ts';
import { issuerFlags, startIssuer } from './issuer.ts';

export { api } from './api.ts';
export { writesSince } from './audit.ts';
export { helm, installNigari, kubectl } from './clients.ts';
export { kubeconfigFor } from './identities.ts';

export interface Cluster {
  url: string;
  /** The admin's kubeconfig file. */
  kubeconfig: string;
  /** The admin's bearer token. */
  token: string;
  caFile: string;
  /** The URL of an OIDC issuer that the API server trusts. */
  issuer: string;
  /** Holds the keys, the data and each server's log. */
  dir: string;
}

export interface RunningCluster extends Cluster {
  stop(): Promise<void>;
  /** Kills the API server and starts it on the same port. After `compact`, a watch that resumes gets 410 Gone. */
  restartApiServer(options?: { whileDown?: () => unknown; compact?: boolean }): Promise<void>;
  /** Makes the garbage collector see new CRDs now. By itself it looks every 30 seconds. */
  restartControllerManager(): Promise<void>;
}

const controllers = [
  'clusterrole-aggregation-controller',
  'deployment-controller',
  'disruption-controller',
  'garbage-collector-controller',
  'namespace-controller',
  'replicaset-controller',
  'resourcequota-controller',
  'root-ca-certificate-publisher-controller',
  'serviceaccount-controller',
];

export async function startCluster(): Promise<RunningCluster> {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'nigari-cluster-')));
  const cluster: Cluster = {
    url: await freeUrl('https'),
    kubeconfig: join(dir, 'admin.kubeconfig'),
    token: randomUUID(),
    caFile: join(dir, 'ca.crt'),
    issuer: await freeUrl('https'),
    dir,
  };
  const etcdUrl = await freeUrl('http');
  const servers = new Map<string, Server>();
  const start: Start = (name, flags) => {
    const server = startServer(name, dir, flags);
    servers.set(name, server);
    return server;
  };
  let stopIssuer = () => {};
  const stop = async () => {
    stopIssuer();
    await Promise.all([...servers.values()].map((server) => server.kill()));
    await removeScratch(dir);
  };

  try {
    await Promise.all([makeCertificates(dir), startEtcd(start, dir, etcdUrl)]);
    stopIssuer = await startIssuer(cluster);
    const managerToken = randomUUID();
    const users = [`${cluster.token},admin,admin,system:masters`, `${managerToken},system:kube-controller-manager,kcm`];
    writeFileSync(join(dir, 'tokens.csv'), users.join('\n'));
    writeKubeconfig(cluster, cluster.kubeconfig, { token: cluster.token });
    writeKubeconfig(cluster, join(dir, 'manager.kubeconfig'), { token: managerToken });
    await startApiServer(start, cluster, etcdUrl);
    await startControllerManager(start, cluster);
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    ...cluster,
    stop,
    async restartControllerManager() {
      await servers.get('kube-controller-manager')?.kill();
      await startControllerManager(start, cluster);
    },
    async restartApiServer({ whileDown, compact } = {}) {
      await servers.get('kube-apiserver')?.kill();
      try {
        await whileDown?.();
        if (compact) await compactEtcd(etcdUrl);
      } finally {
        await startApiServer(start, cluster, etcdUrl);
      }
    },
  };
}

type Start = (name: string, flags: Parameters<typeof startServer>[2]) => Server;

const freeUrl = async (scheme: string) => `${scheme}://127.0.0.1:${await freePort()}`;

const etcdctl = (url: string, ...args: string[]) =>
  runProgram(join(toolBin('kubernetes'), 'etcdctl'), [`--endpoints=${url}`, ...args], {});

async function startEtcd(start: Start, dir: string, url: string) {
  const peerUrl = await freeUrl('http');
  await start('etcd', {
    'data-dir': join(dir, 'etcd'),
    'listen-client-urls': url,
    'advertise-client-urls': url,
    'listen-peer-urls': peerUrl,
    'initial-advertise-peer-urls': peerUrl,
    'initial-cluster': `default=${peerUrl}`,
    'unsafe-no-fsync': true,
  }).ready(() => etcdctl(url, 'endpoint', 'health'));
}

async function compactEtcd(url: string) {
  // Two writes put even the newest watcher behind the compacted revision.
  await etcdctl(url, 'put', 'compaction', '1');
  const { header } = JSON.parse(await etcdctl(url, 'put', 'compaction', '2', '--write-out=json'));
  await etcdctl(url, 'compact', String(header.revision));
}

function startApiServer(start: Start, cluster: Cluster, etcdUrl: string) {
  const { dir, url, caFile } = cluster;
  return start('kube-apiserver', {
    'etcd-servers': etcdUrl,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    // The reconciler would refuse a loopback address.
    'endpoint-reconciler-type': 'none',
    'secure-port': new URL(url).port,
    'tls-cert-file': join(dir, 'server.crt'),
    'tls-private-key-file': join(dir, 'server.key'),
    'client-ca-file': caFile,
    'token-auth-file': join(dir, 'tokens.csv'),
    'authorization-mode': 'RBAC',
    // Off by default, but on in OpenShift and other hardened clusters.
    'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement',
    'service-account-issuer': url,
    'service-account-key-file': caFile,
    'service-account-signing-key-file': join(dir, 'ca.key'),
    'service-cluster-ip-range': '10.96.0.0/20',
    'enable-priority-and-fairness': false,
    // Off by default in 1.34. Without it, the server drops valueFrom.fileKeyRef.
    'feature-gates': 'EnvFiles=true',
    profiling: false,
    ...auditFlags(cluster),
    ...issuerFlags(cluster),
  }).ready(() => api(cluster, 'GET', '/readyz'));
}

function startControllerManager(start: Start, cluster: Cluster) {
  return start('kube-controller-manager', {
    kubeconfig: join(cluster.dir, 'manager.kubeconfig'),
    controllers: controllers.join(','),
    // Admission policies see each controller under the name that it has on a real cluster.
    'use-service-account-credentials': true,
    'root-ca-file': cluster.caFile,
    'bind-address': '127.0.0.1',
    'secure-port': 0,
    'leader-elect': false,
    'kube-api-qps': 500,
    'kube-api-burst': 1000,
  }).ready(() => api(cluster, 'GET', '/api/v1/namespaces/default/serviceaccounts/default'));
}
