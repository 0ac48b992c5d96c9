// The applies on record, from history and the archive.
import { auditOf, type Found, fromArchive, fromHistory, fromSpool } from '../../../archive/audit/gather.ts';
import { type AuditItem, timeOf } from '../../../archive/audit/select.ts';
import { type Listed, readEntry } from '../../../archive/layout.ts';
import { openStore } from '../../../archive/stores/open.ts';
import { inParallel } from '../../../client/in-parallel.ts';
import { isSelectedBy, keyOf, type ObjectName } from '../../../model/objects.ts';
import { messageOf } from '../../../support/errors.ts';
import { parsePastTime, timestamp } from '../../../support/time.ts';
import type { ConsoleHome, Visitor } from '../../console-home.ts';
import { type Context, refusal } from '../../http.ts';
import type { ArchivedRun, AuditList } from '../schemas.ts';
import { scopeOf } from './scope.ts';

type AuditHome = ConsoleHome & { onError(error: unknown): void };

const limits = { items: 500, changes: 20, filter: 500 };

function filtersIn(c: Context) {
  const given = (name: string) => {
    const value = c.req.query(name)?.trim() || undefined;
    if (value && value.length > limits.filter) throw refusal(400, `${name} takes up to ${limits.filter} characters.`);
    return value;
  };
  const [time, result] = [given('since'), given('result')];
  const since = time === undefined ? undefined : parsePastTime(time, Date.now());
  if (time && since === undefined)
    throw refusal(400, 'since takes a date such as 2026-01-31, or a duration such as 12h or 30d.');
  if (result && !['applying', 'applied', 'failed', 'cancelled'].includes(result))
    throw refusal(400, 'result takes applying, applied, failed or cancelled.');
  // A pattern has a dot or a star. A single word would match nothing, and read as if nobody had touched it.
  const resource = given('resource')?.replace(/^[\w-]+$/, '*$&*');
  return { since, result, resource, name: given('name'), by: given('by') };
}

const has = (text: string, part = '') => text.toLowerCase().includes(part.toLowerCase());

function passes(item: AuditItem, { name, by, result }: Filters): boolean {
  const outcome = item.cancelledAt ? 'cancelled' : item.result;
  const people = item.approvers.map((approver) => approver.by).join('\n');
  return has(keyOf(item), name) && has(people, by) && outcome === (result ?? outcome);
}

type Filters = ReturnType<typeof filtersIn>;

/** Each archived run is a file to read, so those that cannot be in the reply are passed over. */
function worthReading(runs: Listed[], history: Found, { name, resource, by, result }: Filters): Listed[] {
  const known = new Set(history.records.map(({ id }) => id));
  const wanted = runs.filter(({ id, object }) => !known.has(id) && has(object, name));
  return resource || by || result ? wanted : wanted.sort((a, b) => b.at - a.at).slice(0, limits.items + 1);
}

/** History goes first. The whole list of an apply's changes, and so the archive, take the right to read plans. */
async function sourcesFor({ reader, may }: Visitor, home: AuditHome, namespace: string | undefined, filters: Filters) {
  const { location, spool } = home.archive();
  const query = { namespace, since: filters.since, resource: filters.resource };
  const mayRead = await may('readPlans', { namespace });
  // Only a search by resource needs the blobs: a plan's summary has as many changes as the reply shows.
  const history = await fromHistory(
    mayRead && query.resource ? reader : { ...reader, readBlob: async () => undefined },
    query,
  );
  if (!mayRead)
    return [{ ...history, gaps: location ? ['The archive was not read: that takes the right to read plans.'] : [] }];
  const unread = (error: unknown): Found => {
    home.onError(new Error(`Cannot read the archive ${location}: ${messageOf(error)}`));
    return { records: [], older: [], gaps: ["The archive cannot be read. The server's log says why."] };
  };
  // The spool before the archive, so that a run which is delivered meanwhile is in one of the two.
  return [
    { ...history, cut: history.cut?.filter((key) => has(key, filters.name)) },
    ...(spool ? [await fromSpool(spool, query)] : []),
    ...(location
      ? [await fromArchive(location, query, (runs) => worthReading(runs, history, filters)).catch(unread)]
      : []),
  ];
}

function itemOf(item: AuditItem, kept: boolean): AuditList['items'][number] {
  const { id, namespace, name, number, result, revision, planId, counts, approvers, cancelledAt, cancelledBy } = item;
  const all = item.matched ?? item.changes;
  const changes = all.slice(0, limits.changes).map(({ action, address, deposed }) => ({ action, address, deposed }));
  const omittedChanges = all.length - changes.length + (item.matched ? 0 : (item.omittedChanges ?? 0));
  return {
    ...{ id, namespace, name, number, result, revision, planId, counts, approvers, cancelledAt, cancelledBy },
    at: timestamp(timeOf(item)),
    rollout: item.rollout,
    tries: item.repeats?.count,
    changes,
    omittedChanges,
    kept,
  };
}

export async function listAudit(c: Context, home: AuditHome): Promise<AuditList> {
  const filters = filtersIn(c);
  const { since, resource } = filters;
  const { namespaces, withheld } = await scopeOf(c, home, ['list', 'listRuns']);
  const sources = await inParallel(namespaces, (namespace) => sourcesFor(c.var.visitor, home, namespace, filters));
  const inHistory = new Set(sources.flatMap(([history]) => history?.records.map(({ id }) => id) ?? []));
  const { items, gaps } = auditOf(sources.flat(), { since, resource });
  const found = items.filter((item) => passes(item, filters));
  const cut = [
    ...(found.length > limits.items ? [`Only the newest ${limits.items} are listed.`] : []),
    ...(withheld.length ? [`You may not list the runs in ${withheld.join(', ')}.`] : []),
  ];
  return {
    items: found.slice(0, limits.items).map((item) => itemOf(item, inHistory.has(item.id))),
    gaps: [...new Set([...cut, ...gaps])],
  };
}

export async function archivedRun(home: ConsoleHome, object: ObjectName, id: string): Promise<ArchivedRun> {
  const { location, spool } = isSelectedBy({ namespace: home.namespace }, object) ? home.archive() : {};
  const spooled = await spool?.read(id);
  const entry =
    spooled && isSelectedBy(object, spooled.record)
      ? spooled
      : location && (await readEntry(await openStore(location), object, id));
  if (!entry) throw refusal(404, `The archive has no such run of ${object.name}.`);
  return { run: itemOf(entry.record, false), plan: entry.plan, log: entry.log };
}
