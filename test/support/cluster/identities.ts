import { randomBytes, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runProgram } from '../processes.ts';
import { serviceAccountToken } from './api.ts';
import type { Cluster } from './cluster.ts';

export type Identity = { user: string; groups?: string[] } | { serviceAccount: string; namespace: string };

const openssl = (args: string[], input?: string) => runProgram('openssl', args, { PATH: process.env.PATH }, input);
const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes'];

/** Writes ca.crt and ca.key, which also signs service account tokens, and server.crt and server.key. */
export async function makeCertificates(dir: string) {
  const files = ['-keyout', join(dir, 'ca.key'), '-out', join(dir, 'ca.crt')];
  await openssl(['req', '-x509', ...newKey, ...files, '-subj', '/CN=test-cluster', '-days', '7']);
  await issue(dir, 'server', '/CN=kube-apiserver', 'subjectAltName=IP:127.0.0.1,DNS:localhost');
}

async function issue(dir: string, name: string, subject: string, extension: string) {
  const base = join(dir, name);
  writeFileSync(`${base}.ext`, extension);
  const request = await openssl(['req', '-new', ...newKey, '-keyout', `${base}.key`, '-subj', subject]);
  const serial = `0x${randomBytes(8).toString('hex')}`;
  const signer = ['-CA', join(dir, 'ca.crt'), '-CAkey', join(dir, 'ca.key'), '-set_serial', serial];
  await openssl(['x509', '-req', ...signer, '-days', '7', '-extfile', `${base}.ext`, '-out', `${base}.crt`], request);
  return { 'client-certificate-data': base64Of(`${base}.crt`), 'client-key-data': base64Of(`${base}.key`) };
}

/** The path of a new kubeconfig for a user, or for a service account that exists. */
export async function kubeconfigFor(cluster: Cluster, identity: Identity): Promise<string> {
  const name = randomUUID();
  const path = join(cluster.dir, `${name}.kubeconfig`);
  if ('user' in identity) {
    const parts = [...(identity.groups ?? []).map((group) => `O=${group}`), `CN=${identity.user}`];
    const subject = parts.map((part) => `/${part.replace(/[/+\\]/g, '\\$&')}`).join('');
    writeKubeconfig(cluster, path, await issue(cluster.dir, name, subject, 'extendedKeyUsage=clientAuth'));
  } else {
    const token = await serviceAccountToken(cluster, identity.namespace, identity.serviceAccount);
    writeKubeconfig(cluster, path, { token }, identity.namespace);
  }
  return path;
}

export function writeKubeconfig(cluster: Cluster, path: string, user: object, namespace?: string) {
  const server = { server: cluster.url, 'certificate-authority-data': base64Of(cluster.caFile) };
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'test', cluster: server }],
    users: [{ name: 'test', user }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace } }],
    'current-context': 'test',
  };
  writeFileSync(path, JSON.stringify(config), { mode: 0o600 });
}

const base64Of = (file: string) => readFileSync(file, 'base64');
