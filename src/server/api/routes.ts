// Joins each operation to its handler, behind the rights that it needs.
import { Hono } from 'hono';
import type * as z from 'zod';
import { readOutputs } from '../../client/details.ts';
import { readResources } from '../../client/resources.ts';
import { historyJson, historyOf } from '../../client/runs.ts';
import type { ConsoleHome } from '../console-home.ts';
import { shareFleet } from '../fleet.ts';
import { bodyOf, type Context, type Env, refusal, sendItems, sendJson, sendText } from '../http.ts';
import { createStreams } from '../streams.ts';
import { demand, type Handler, missingRight, nameIn, onObject, onObjectWith } from './access.ts';
import * as actions from './actions.ts';
import { estateHandlers } from './estate/handlers.ts';
import { streamFleet, streamLogs } from './live.ts';
import { openApiDocument } from './openapi.ts';
import { type Operation, type OperationId, operations } from './operations.ts';
import { overviewOf } from './overview.ts';
import { downstreamPlan, latestPlan, numberedPlan, planJson, planText, previewPlan } from './plans.ts';
import * as recovery from './recovery.ts';
import { runLog } from './runs.ts';
import * as shapes from './schemas.ts';
import { visibilityFor } from './visibility.ts';

const numberIn = (c: Context) => Number(c.req.param('number'));

const body =
  <T>(shape: z.ZodType<T>, example: string) =>
  (c: Context) =>
    bodyOf(c, shape, example);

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
      return stream(c, visibility.holds, async (events) =>
        streamFleet(events, await fleet(events.signal), c.var.visitor, visibility),
      );
    },
    async listTerraforms(c) {
      const { visitor } = c.var;
      const namespace = c.req.query('namespace') || undefined;
      if (namespace) await demand(c.var.visitor, ['list'], { namespace });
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
    getPreview: onObject((client, details) => planJson(client, details, downstreamPlan(details))),
    getPreviewText: onObject((client, details) => planText(client, details, downstreamPlan(details))),
    listOutputs: onObject(async (client, details) => {
      const items = await readOutputs(client, details);
      if (!items) throw refusal(404, 'The stored outputs are gone. A new plan reads them again.');
      return { items };
    }),
    listResources: onObject(readResources),
    watchLogs: onObject((client, details, c) => {
      const allowed = async () => !(await missingRight(c.var.visitor, operations.watchLogs.needs, nameIn(c)));
      return stream(c, allowed, async (events) => streamLogs(events, await fleet(events.signal), client, details));
    }),
    approve: onObjectWith(body(shapes.approveRequest, '{"planId": "plan-main-0123456789"}'), actions.approve),
    replan: onObject(actions.replan),
    cancel: onObject(actions.cancel),
    suspend: onObject(actions.suspend),
    resume: onObject(actions.resume),
    clear: onObject(actions.clear),
    getRecovery: onObject((_, details) => recovery.recoveryOf(details)),
    importResource: onObjectWith(
      body(shapes.importRequest, '{"address": "aws_vpc.main", "id": "vpc-01"}'),
      recovery.importResource,
    ),
    forgetResource: onObjectWith(body(shapes.forgetRequest, '{"address": "aws_vpc.main"}'), recovery.forget),
    unlock: onObjectWith(body(shapes.unlockRequest, '{"lockId": "..."}'), recovery.unlock),
    acceptState: onObjectWith(body(shapes.acceptRequest, '{"id": "..."}'), recovery.accept),
    restoreState: onObjectWith(body(shapes.restoreRequest, '{"snapshot": 1}'), recovery.restore),
    ...estateHandlers(consoleHome, onError),
  };
}

export function apiRoutes(consoleHome: ConsoleHome, onError: (error: unknown) => void) {
  const handlers = handlersFor(consoleHome, onError);
  const app = new Hono<Env>();
  for (const [id, { method, path, needs, status }] of Object.entries<Operation>(operations)) {
    app[method](path.replace(/\{(\w+)\}/g, ':$1'), async (c) => {
      await demand(c.var.visitor, needs, nameIn(c));
      const reply = await handlers[id as OperationId](c);
      if (reply instanceof Response) return reply;
      return typeof reply === 'string' ? sendText(c, reply) : sendJson(c, reply, status);
    });
  }
  return app;
}
