// Every operation of the API. The router and the OpenAPI file are both made from this table.
import type * as z from 'zod';
import type { Right } from '../console-home.ts';
import * as shapes from './schemas.ts';

export interface Operation {
  method: 'get' | 'post';
  path: string;
  summary: string;
  /** Rights on the object in the path. */
  needs: Right[];
  query?: string[];
  request?: z.ZodType;
  status?: 202;
  reply: { json: z.ZodType } | { events: Record<string, z.ZodType> } | 'text';
}

const get = (path: string, summary: string, reply: Operation['reply'], needs: Right[] = []): Operation => ({
  method: 'get',
  path,
  summary,
  reply,
  needs,
});

const object = '/terraforms/{namespace}/{name}';
const records: Right[] = ['get', 'getRun'];
const contents: Right[] = [...records, 'readPlans'];
const past: Right[] = [...contents, 'listRuns'];

const post = (verb: string, summary: string, rest: Partial<Operation> = {}): Operation => ({
  method: 'post',
  path: `${object}/${verb}`,
  summary,
  reply: { json: shapes.messageReply },
  needs: [...records, 'edit'],
  ...rest,
});

export const operations = {
  getSession: get('/session', 'Who is signed in', { json: shapes.session }),
  getOpenApi: get('/openapi.json', 'This description', { json: shapes.openApi }),
  watchFleet: get('/fleet', 'A line about each object, and then changes', {
    events: { fleet: shapes.fleetEvent, change: shapes.changeEvent },
  }),
  listTerraforms: {
    ...get('/terraforms', 'The objects, as `nigari get -o json` prints them', { json: shapes.resourceList }),
    query: ['namespace'],
  },
  getTerraform: get(object, 'One object', { json: shapes.resource }, ['get']),
  getOverview: get(
    `${object}/overview`,
    'Why it is in its state, and what you may do',
    { json: shapes.overview },
    records,
  ),
  listRuns: get(`${object}/runs`, 'Its history, newest first', { json: shapes.runList }, [...records, 'listRuns']),
  getPlan: get(`${object}/plan`, 'The waiting plan, or else the last', { json: shapes.plan }, contents),
  getPlanText: get(`${object}/plan/text`, "That plan in the engine's words", 'text', contents),
  getRunPlan: get(`${object}/runs/{number}/plan`, "A run's plan", { json: shapes.plan }, past),
  getRunPlanText: get(`${object}/runs/{number}/plan/text`, "A run's plan in the engine's words", 'text', past),
  getRunLogs: get(`${object}/runs/{number}/logs`, "A run's log so far", { json: shapes.runLog }, past),
  getPullPlan: get(`${object}/pulls/{number}/plan`, "A pull request's plan", { json: shapes.plan }, contents),
  getPullPlanText: get(
    `${object}/pulls/{number}/plan/text`,
    "A pull request's plan in the engine's words",
    'text',
    contents,
  ),
  listOutputs: get(`${object}/outputs`, 'Its outputs, without sensitive values', { json: shapes.outputList }, contents),
  listResources: get(`${object}/resources`, 'The addresses in its state', { json: shapes.addressList }, contents),
  watchLogs: get(
    `${object}/logs`,
    "The latest run's log, and then new lines",
    { events: { lines: shapes.linesEvent } },
    contents,
  ),
  approve: post('approve', 'Approve the waiting plan; 409 if it has another ID or cannot be approved', {
    needs: [...records, 'approve'],
    request: shapes.approveRequest,
    reply: { json: shapes.approveReply },
  }),
  replan: post('replan', 'Ask for a new plan', { status: 202 }),
  cancel: post('cancel', 'Interrupt the running job, if there is one', { status: 202 }),
  suspend: post('suspend', 'Start no new work'),
  resume: post('resume', 'End a suspension'),
} satisfies Record<string, Operation>;

export type OperationId = keyof typeof operations;
