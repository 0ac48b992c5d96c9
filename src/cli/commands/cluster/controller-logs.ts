// The log of a cluster's controller.
import { createInterface } from 'node:readline';
import { type Api, pathOf, unless } from '../../../kubernetes/api/api.ts';
import { type KubeObject, kinds } from '../../../kubernetes/api/kinds.ts';
import { UserError } from '../../../support/errors.ts';
import { isRecord } from '../../../support/json.ts';
import { clusterApi } from '../../connection/connect.ts';
import { type GlobalOptions, namesDataFolder } from '../../options.ts';
import { print, printJson, printJsonLine } from '../../output/print.ts';

export interface ControllerLogOptions extends GlobalOptions {
  follow?: boolean;
  tail: number;
  name?: string;
  level?: string;
  since?: number;
  sinceTime?: string;
  allNamespaces?: boolean;
  controllerNamespace?: string;
}

type Entry = Partial<Record<'time' | 'level' | 'namespace' | 'name' | 'msg', string>>;

export async function controllerLogs(options: ControllerLogOptions): Promise<void> {
  if (namesDataFolder(options))
    throw new UserError('A data folder keeps no log of its controller: "nigari up" prints it. Try: nigari logs NAME');
  const api = await clusterApi(options);
  const { controllerNamespace, follow, output } = options;
  const pods = (await controllerPods(api, controllerNamespace)).filter(({ status }) => status?.phase !== 'Pending');
  if (!pods.length)
    throw new UserError(
      `No started controller pod was found${controllerNamespace ? ` in ${controllerNamespace}` : ''}. Name its namespace with --controller-namespace.`,
    );

  const items: Entry[] = [];
  const show = (entry: Entry) => (output === 'json' ? printJsonLine(entry) : print(format(entry)));
  // Any replica may have been the leader, so all are read.
  await Promise.all(
    pods.map(async (pod) => {
      for await (const line of await linesOf(api, pod, options)) {
        const entry = entryOf(line);
        if (!wanted(entry, options)) continue;
        if (follow) show(entry);
        else items.push(entry);
      }
    }),
  );
  if (pods.length > 1) items.sort((a, b) => (a.time ?? '').localeCompare(b.time ?? ''));
  if (output === 'json' && !follow) printJson({ items });
  else items.forEach(show);
}

async function linesOf(
  api: Api,
  { metadata }: ControllerPod,
  { follow, tail, since, sinceTime }: ControllerLogOptions,
) {
  const query = {
    container: 'controller',
    follow: follow ? 'true' : undefined,
    tailLines: tail < 0 ? undefined : String(tail),
    sinceSeconds: since ? String(Math.ceil(since / 1000)) : undefined,
    sinceTime,
  };
  const call = { query, accept: '*/*', timeoutMs: follow ? 0 : undefined };
  return createInterface({ input: await api.open('GET', pathOf(kinds.Pod, metadata, 'log'), call) });
}

/** What a controller prints as it crashes is not JSON, and is the part most worth seeing. */
function entryOf(line: string): Entry {
  try {
    const parsed: unknown = JSON.parse(line);
    return isRecord(parsed) ? parsed : { msg: line };
  } catch {
    return { msg: line };
  }
}

const wanted = (entry: Entry, { level, name, namespace, allNamespaces }: ControllerLogOptions) =>
  (!level || entry.level === level) &&
  (!name || entry.name === name) &&
  (!namespace || allNamespaces || entry.namespace === namespace);

const format = ({ time, level, name, namespace, msg = '' }: Entry) =>
  time ? `${time} ${level} ${name ? `Terraform/${name}.${namespace} ` : ''}- ${msg}` : msg;

export interface ControllerPod extends KubeObject {
  spec: { containers: { name: string; image: string }[] };
  status?: { phase?: string };
}

const selector = 'app.kubernetes.io/name=nigari,app.kubernetes.io/component=controller';

/** Without a namespace: in the whole cluster, or in the usual places for a user who may not list that. */
export async function controllerPods(api: Api, namespace?: string): Promise<ControllerPod[]> {
  const list = (within?: string) => api.list<ControllerPod>(kinds.Pod, within, selector);
  if (namespace) return list(namespace);
  const everywhere = await unless(list(), 403);
  if (everywhere) return everywhere;
  const usual = await Promise.all(['nigari-system', 'flux-system'].map((within) => unless(list(within), 403)));
  return usual.flatMap((pods) => pods ?? []);
}
