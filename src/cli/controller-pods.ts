import { type Api, unless } from '../kubernetes/api.ts';
import { type KubeObject, kinds } from '../kubernetes/kinds.ts';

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
