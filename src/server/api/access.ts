// The rights that a request needs, and the object that it is about.
import type { Client, Details } from '../../client/client.ts';
import { keyOf, type ObjectName } from '../../model/objects.ts';
import type { Right, Visitor } from '../console-home.ts';
import { type Context, refusal } from '../http.ts';

/** What it returns is sent as the operation's reply. */
export type Handler = (c: Context) => unknown;

/** In RBAC's words, since only a cluster refuses rights. */
const rightNames: Record<Right, string> = {
  list: '"list" on terraforms',
  get: '"get" on terraforms',
  getRun: '"get" on terraformruns',
  listRuns: '"list" on terraformruns',
  listSets: '"list" on terraformsets',
  readPlans: '"get" on terraformruns/plan or on secrets',
  approve: '"patch" on terraformruns',
  edit: '"patch" on terraforms',
};

export const nameIn = (c: Context): ObjectName => ({
  namespace: c.req.param('namespace') ?? '',
  name: c.req.param('name') ?? '',
});

export async function missingRight({ may }: Visitor, needs: Right[], target: Partial<ObjectName>) {
  const answers = await Promise.all(needs.map((right) => may(right, target)));
  return needs[answers.indexOf(false)];
}

export async function demand(visitor: Visitor, needs: Right[], target: Partial<ObjectName>): Promise<void> {
  // Such a name could stand for another in a key or in a path at the API server.
  if (Object.values(target).some((part) => /^\.\.?$|[/%]/.test(part))) throw refusal(404, 'No object has such a name.');
  const right = await missingRight(visitor, needs, target);
  if (right) throw refusal(403, `${visitor.user} lacks ${rightNames[right]} in ${target.namespace}.`);
}

/** For an operation on an object that exists. */
export const onObject =
  (work: (client: Client, details: Details, c: Context) => unknown): Handler =>
  async (c) => {
    const client = c.req.method === 'POST' ? c.var.visitor.writer : c.var.visitor.reader;
    const details = await client.get(nameIn(c));
    if (!details) throw refusal(404, `There is no Terraform object ${keyOf(nameIn(c))}.`);
    return work(client, details, c);
  };

/** The body comes first: a slow sender must not be able to hold on to an old reading of the object. */
export const onObjectWith =
  <Body>(
    read: (c: Context) => Promise<Body>,
    work: (client: Client, details: Details, body: Body) => unknown,
  ): Handler =>
  async (c) => {
    const body = await read(c);
    return onObject((client, details) => work(client, details, body))(c);
  };
