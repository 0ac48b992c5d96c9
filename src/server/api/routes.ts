// Joins each operation to its handler, behind the rights that it needs.
import { Hono } from 'hono';
import type { Client, Details } from '../../client/client.ts';
import { readOutputs } from '../../client/details.ts';
import { historyJson, historyOf } from '../../client/runs.ts';
import { keyOf, type ObjectName } from '../../model/objects.ts';
import { timestamp } from '../../support/time.ts';
import type { ConsoleHome, Right } from '../console-home.ts';
import { shareFleet } from '../fleet.ts';
import { bodyOf, type Context, type Env, refusal, sendItems, sendJson, sendText } from '../http.ts';
import { createStreams } from '../streams.ts';
import * as actions from './actions.ts';
import { streamFleet, streamLogs } from './live.ts';
import { openApiDocument } from './openapi.ts';
import { type Operation, type OperationId, operations } from './operations.ts';
import { overviewOf } from './overview.ts';
import { latestPlan, numberedPlan, planJson, planText, previewPlan, readJsonBlob } from './plans.ts';
import { runLog } from './runs.ts';
import { approveRequest } from './schemas.ts';
import { visibilityFor } from './visibility.ts';

/** What it returns is sent as the operation's reply. */
type Handler = (c: Context) => unknown;

/** Only a cluster refuses rights. */
const rightNames: Record<Right, string> = {
  list: '"list" on terraforms',
  get: '"get" on terraforms',
  getRun: '"get" on terraformruns',
  listRuns: '"list" on terraformruns',
  readPlans: '"get" on terraformruns/plan or on secrets',
  approve: '"patch" on terraformruns',
  edit: '"patch" on terraforms',
};

const nameIn = (c: Context): ObjectName => ({
  namespace: c.req.param('namespace') ?? '',
  name: c.req.param('name') ?? '',
});
const numberIn = (c: Context) => Number(c.req.param('number'));

async function missingRight(c: Context, needs: Right[], target: Partial<ObjectName>): Promise<Right | undefined> {
  const answers = await Promise.all(needs.map((right) => c.var.visitor.may(right, target)));
  return needs[answers.indexOf(false)];
}

async function demand(c: Context, needs: Right[], target: Partial<ObjectName>): Promise<void> {
  // Such a name could stand for another in a key or in a path at the API server.
  if (Object.values(target).some((part) => /^\.\.?$|[/%]/.test(part))) throw refusal(404, 'No object has such a name.');
  const right = await missingRight(c, needs, target);
  if (right) throw refusal(403, `${c.var.visitor.user} lacks ${rightNames[right]} in ${target.namespace}.`);
}

/** For an operation on an object that exists. */
const onObject =
  (work: (client: Client, details: Details, c: Context) => unknown): Handler =>
  async (c) => {
    const client = c.req.method === 'POST' ? c.var.visitor.writer : c.var.visitor.reader;
    const details = await client.get(nameIn(c));
    if (!details) throw refusal(404, `There is no Terraform object ${keyOf(nameIn(c))}.`);
    return work(client, details, c);
  };

function handlersFor(consoleHome: ConsoleHome, onError: (error: unknown) => void): Record<OperationId, Handler> {
  const stream = createStreams(onError);
  const fleet = shareFleet(consoleHome, onError);
  const ofRun = (show: typeof planJson | typeof planText) =>
    onObject(async (client, details, c) => show(client, details, await numberedPlan(client, details, numberIn(c))));
  const ofPull = (show: typeof planJson | typeof planText) =>
    onObject((client, details, c) => show(client, details, previewPlan(details, numberIn(c))));

  return {
    getSession: (c) => ({ user: c.var.visitor.user, home: consoleHome.home }),
    getOpenApi: openApiDocument,
    async watchFleet(c) {
      const visibility = await visibilityFor(c.var.visitor);
      return stream(c, visibility.holds, async (events) => streamFleet(events, await fleet(events.signal), visibility));
    },
    async listTerraforms(c) {
      const { visitor } = c.var;
      const namespace = c.req.query('namespace') || undefined;
      if (namespace) await demand(c, ['list'], { namespace });
      const [all, visibility] = await Promise.all([visitor.reader.list(namespace), visibilityFor(visitor)]);
      return sendItems(c, await visibility.filter(all, ({ metadata }) => metadata.namespace));
    },
    getTerraform: onObject((_, { resource }) => resource),
    getOverview: onObject((_, details, c) => overviewOf(c.var.visitor, details, consoleHome.command)),
    listRuns: onObject(async (client, details) => historyJson(await historyOf(client, details))),
    getPlan: onObject((client, details) => planJson(client, details, latestPlan(details))),
    getPlanText: onObject((client, details) => planText(client, details, latestPlan(details))),
    getRunPlan: ofRun(planJson),
    getRunPlanText: ofRun(planText),
    getRunLogs: onObject((client, details, c) => runLog(client, details, numberIn(c))),
    getPullPlan: ofPull(planJson),
    getPullPlanText: ofPull(planText),
    listOutputs: onObject(async (client, details) => {
      const items = await readOutputs(client, details);
      if (!items) throw refusal(404, 'The stored outputs are gone. A new plan reads them again.');
      return { items };
    }),
    listResources: onObject(async (client, details) => {
      const { resources, baseline } = details.ledger;
      const addresses = await readJsonBlob<string[]>(client, details, resources);
      const asOf = addresses && baseline && timestamp(baseline.at);
      return { items: (addresses ?? []).map((address) => ({ address })), asOf };
    }),
    watchLogs: onObject((client, details, c) => {
      const allowed = async () => !(await missingRight(c, operations.watchLogs.needs, nameIn(c)));
      return stream(c, allowed, async (events) => streamLogs(events, await fleet(events.signal), client, details));
    }),
    async approve(c) {
      // The body comes first: a slow sender must not be able to hold on to an old reading of the object.
      const { planId } = await bodyOf(c, approveRequest, '{"planId": "plan-main-0123456789"}');
      return onObject((client, details) => actions.approve(client, details, planId))(c);
    },
    replan: onObject(actions.replan),
    cancel: onObject(actions.cancel),
    suspend: onObject(actions.suspend),
    resume: onObject(actions.resume),
  };
}

export function apiRoutes(consoleHome: ConsoleHome, onError: (error: unknown) => void) {
  const handlers = handlersFor(consoleHome, onError);
  const app = new Hono<Env>();
  for (const [id, { method, path, needs, status }] of Object.entries<Operation>(operations)) {
    app[method](path.replace(/\{(\w+)\}/g, ':$1'), async (c) => {
      await demand(c, needs, nameIn(c));
      const reply = await handlers[id as OperationId](c);
      if (reply instanceof Response) return reply;
      return typeof reply === 'string' ? sendText(c, reply) : sendJson(c, reply, status);
    });
  }
  return app;
}
