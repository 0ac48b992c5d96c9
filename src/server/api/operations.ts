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

const command = (verb: string, summary: string, request: z.ZodType) =>
  post(verb, summary, { request, status: 202, reply: { json: shapes.requestReply } });

/** It covers the namespaces in which the caller has the rights. */
const across = (path: string, summary: string, json: z.ZodType, ...query: string[]): Operation => ({
  ...get(path, summary, { json }),
  query: ['namespace', ...query],
});

const heartbeat = { heartbeat: shapes.heartbeatEvent };

export const operations = {
  getSession: get('/session', 'Who is signed in', { json: shapes.session }),
  getOpenApi: get('/openapi.json', 'This description', { json: shapes.openApi }),
  watchFleet: {
    ...get('/fleet', 'A line about each object, and then changes', {
      events: { fleet: shapes.fleetEvent, change: shapes.changeEvent, ...heartbeat },
    }),
    query: ['heartbeat'],
  },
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
  getPreview: get(
    `${object}/preview`,
    "What follows for it from its dependencies' plans",
    { json: shapes.plan },
    contents,
  ),
  getPreviewText: get(`${object}/preview/text`, "That preview in the engine's words", 'text', contents),
  listOutputs: get(`${object}/outputs`, 'Its outputs, without sensitive values', { json: shapes.outputList }, contents),
  listResources: get(`${object}/resources`, 'The addresses in its state', { json: shapes.addressList }, contents),
  watchLogs: {
    ...get(
      `${object}/logs`,
      "The latest run's log, and then new lines",
      { events: { lines: shapes.linesEvent, ...heartbeat } },
      contents,
    ),
    query: ['heartbeat'],
  },
  approve: post('approve', 'Approve the waiting plan; 409 if it has another ID or cannot be approved', {
    needs: [...records, 'approve'],
    request: shapes.approveRequest,
    reply: { json: shapes.approveReply },
  }),
  replan: post('replan', 'Ask for a new plan', { status: 202, reply: { json: shapes.requestReply } }),
  cancel: post('cancel', 'Interrupt the running job, if there is one', { status: 202 }),
  suspend: post('suspend', 'Start no new work'),
  resume: post('resume', 'End a suspension'),
  clear: post('clear', 'Delete the records of an object whose manifest is gone'),
  getRecovery: get(`${object}/recovery`, 'Its lost resources, lock and snapshots', { json: shapes.recovery }, records),
  importResource: command('import', 'Have the next plan import a resource', shapes.importRequest),
  forgetResource: command(
    'forget',
    'Say that a lost resource does not exist, or take an import back',
    shapes.forgetRequest,
  ),
  unlock: post('unlock', 'Break the lock that it waits for', { status: 202, request: shapes.unlockRequest }),
  acceptState: command('state/accept', 'Go on with the state that the backend holds', shapes.acceptRequest),
  restoreState: command('state/restore', 'Put a snapshot in place of state', shapes.restoreRequest),
  listRollouts: across('/rollouts', 'The rollouts that wait, and those that have begun', shapes.rolloutList),
  getRollout: across('/rollouts/{id}', "A rollout, with each object's certainty and progress", shapes.rolloutView),
  approveRollout: {
    ...across('/rollouts/{id}/approve', 'Approve a rollout; 409 if it has changed', shapes.rolloutApproveReply),
    method: 'post',
  },
  cancelRollout: {
    ...across('/rollouts/{id}/cancel', 'Withdraw the approval of a rollout', shapes.messageReply),
    method: 'post',
  },
  search: across('/search', 'Resources, providers and modules, as `nigari search` finds them', shapes.searchReply, 'q'),
  listAudit: across(
    '/audit',
    'The applies on record, newest first',
    shapes.auditList,
    'name',
    'since',
    'resource',
    'by',
    'result',
  ),
  getArchivedRun: get(
    '/archive/{namespace}/{name}/{id}',
    "An apply's plan and log from the archive",
    { json: shapes.archivedRun },
    past,
  ),
  listSets: across('/sets', 'The TerraformSets, with what their last listing found', shapes.setList),
  listChecks: across('/checks', 'The objects with a check or hook that fails, or with a report', shapes.checkList),
} satisfies Record<string, Operation>;

export type OperationId = keyof typeof operations;
