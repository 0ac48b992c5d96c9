import type { SetReport } from '../../model/sets.ts';
import type { Condition } from '../../model/status.ts';
import type { SetItem } from '../../server/api/schemas.ts';
import { type Api, unless } from '../api/api.ts';
import { type KubeObject, kinds } from '../api/kinds.ts';

interface SetResource extends KubeObject {
  status?: Partial<SetReport> & { conditions?: Condition[] };
}

export async function listSets(api: Api, within: string | undefined): Promise<SetItem[]> {
  // After an upgrade, the CRD may come later.
  const sets = (await unless(api.list<SetResource>(kinds.TerraformSet, within), 404)) ?? [];
  return sets.map(({ metadata: { namespace, name }, status }) => {
    const { conditions = [], revision, passedOver = [], warnings = [] } = status ?? {};
    const ready = conditions.find(({ type }) => type === 'Ready');
    const errors = ready?.status === 'False' ? [ready.message] : [];
    return { namespace, name, listed: Boolean(ready), revision, passedOver, warnings, errors };
  });
}
