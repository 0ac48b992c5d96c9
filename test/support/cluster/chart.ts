import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { runProgram } from '../processes.ts';
import { toolBin } from '../tools.ts';
import { api } from './api.ts';
import { chartDir, helm } from './clients.ts';

export const objectsIn = (text) =>
  parseAllDocuments(text)
    .map((document) => document.toJS())
    .filter(Boolean);

export const withValues = (on, args, values) => helm(on, [...args, chartDir, '--values=-'], JSON.stringify(values));

/** Renders the chart without a cluster. */
export async function template(values = {}, release = 'nigari') {
  const args = ['template', '--namespace=nigari-system', release, chartDir, '--values=-'];
  return objectsIn(await runProgram(join(toolBin('kubernetes'), 'helm'), args, {}, JSON.stringify(values)));
}

export const byName = (objects) =>
  Object.fromEntries(objects.map((it) => [`${it.kind}/${it.metadata.namespace ?? ''}/${it.metadata.name}`, it]));

/** `target` is `resource.group/subresource`. */
export async function can(on, user, verb, target, namespace) {
  const [, resource, group, subresource] = target.match(/^([^./]+)(?:\.([^/]+))?(?:\/(.+))?$/);
  const spec = { user, resourceAttributes: { verb, resource, group, subresource, namespace } };
  return (await api(on, 'POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec })).status.allowed;
}
