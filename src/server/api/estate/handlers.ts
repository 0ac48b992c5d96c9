// The operations that are about many objects. Each covers the namespaces in which the visitor has its rights.
import type { ConsoleHome } from '../../console-home.ts';
import type { Context } from '../../http.ts';
import { type Handler, nameIn } from '../access.ts';
import { visibilityFor } from '../visibility.ts';
import { listChecks } from './checks.ts';
import * as rollouts from './rollouts.ts';
import { scopeOf } from './scope.ts';
import { searchResources } from './search.ts';

/** It brings in the archive's stores, which most visits do without. */
const loadAudit = () => import('./audit.ts');

export function estateHandlers(home: ConsoleHome, onError: (error: unknown) => void) {
  const records = (c: Context) => scopeOf(c, home, ['list', 'getRun']);
  const idIn = (c: Context) => c.req.param('id') ?? '';
  return {
    listRollouts: async (c) => rollouts.listRollouts(c.var.visitor.reader, await records(c)),
    getRollout: async (c) => rollouts.getRollout(c.var.visitor, await records(c), idIn(c)),
    approveRollout: async (c) => rollouts.approve(c.var.visitor, await records(c), idIn(c)),
    cancelRollout: async (c) => rollouts.cancel(c.var.visitor, await records(c), idIn(c)),
    async search(c) {
      const scope = await scopeOf(c, home, ['list', 'getRun', 'readPlans']);
      return searchResources(c.var.visitor.reader, scope, c.req.query('q') ?? '');
    },
    listAudit: async (c) => (await loadAudit()).listAudit(c, { ...home, onError }),
    getArchivedRun: async (c) => (await loadAudit()).archivedRun(home, nameIn(c), idIn(c)),
    async listSets(c) {
      const wanted = c.req.query('namespace');
      const sets = (await home.sets()).filter(({ namespace }) => !wanted || namespace === wanted);
      const visibility = await visibilityFor(c.var.visitor, 'listSets');
      return { items: await visibility.filter(sets, ({ namespace }) => namespace) };
    },
    listChecks: async (c) => listChecks(c.var.visitor.reader, await records(c)),
  } satisfies Record<string, Handler>;
}
