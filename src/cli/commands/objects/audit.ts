import { auditOf, type Found, fromArchive, fromHistory, fromSpool, type Query } from '../../../archive/audit/gather.ts';
import { type AuditFilter, type AuditItem, timeOf } from '../../../archive/audit/select.ts';
import { archiveOf, spoolOf } from '../../../embedded/store/archive.ts';
import { hasDatabase, openDatabase } from '../../../embedded/store/database.ts';
import { describeChange, listSome } from '../../../plan/describe.ts';
import { messageOf, UserError } from '../../../support/errors.ts';
import { timestamp } from '../../../support/time.ts';
import { withClient } from '../../connection/connect.ts';
import { type GlobalOptions, onCluster } from '../../options.ts';
import { printResult, table } from '../../output/print.ts';

interface Options extends GlobalOptions, AuditFilter {
  archive?: string;
}

function resultOf({ result, repeats, cancelledAt, cancelledBy }: AuditItem): string {
  if (cancelledAt) return `${result}, cancelled${cancelledBy ? ` by ${cancelledBy}` : ''}`;
  return repeats ? `${result} ${repeats.count} times` : result;
}

function row(item: AuditItem): string[] {
  const changes = (item.matched ?? item.changes).map((change) => describeChange(change));
  return [
    timestamp(timeOf(item)),
    item.namespace,
    item.name,
    String(item.number),
    resultOf(item),
    item.revision.replace(/(:[0-9a-f]{12})[0-9a-f]+$/, '$1'),
    item.approvers.map(({ by }) => by).join(', ') || '-',
    listSome(changes, 3, changes.length + (item.matched ? 0 : (item.omittedChanges ?? 0))) || '-',
  ];
}

export async function audit(options: Options, name?: string): Promise<number> {
  const { since, resource } = options;
  if (resource === '') throw new UserError('--resource takes a pattern, such as aws_iam_role.*.');
  const queryIn = (defaultNamespace: string): Query => {
    const namespace = options.namespace ?? (name === undefined ? undefined : defaultNamespace);
    return { namespace, name, since, resource };
  };
  const db = !onCluster(options) && hasDatabase(options.data) ? openDatabase(options.data) : undefined;
  const location = options.archive ?? (db && archiveOf(db));
  const sources: Found[] = [];
  let query = queryIn('default');
  let exitCode = 0;

  if (db || onCluster(options) || !location) {
    await withClient(options, async (client) => {
      query = queryIn(client.defaultNamespace);
      sources.push(await fromHistory(client, query));
    });
  }
  // Before the archive, so that a run which is delivered meanwhile is in one of the two.
  if (db) sources.push(await fromSpool(spoolOf(db), query));
  try {
    if (location) sources.push(await fromArchive(location, query));
  } catch (error) {
    const message = `Cannot read the archive ${location}: ${messageOf(error)}`;
    if (!sources.length) throw new UserError(message);
    sources.push({ records: [], older: [], gaps: [message] });
    if (options.archive) exitCode = 1;
  }

  const { items, gaps } = auditOf(sources, query);
  const heading = ['TIME', 'NAMESPACE', 'NAME', 'RUN', 'RESULT', 'REVISION', 'APPROVED BY', 'CHANGES'];
  const none = `No apply on record${name || resource || since !== undefined ? ' matches' : ''}.`;
  printResult(options, { items, ...(gaps.length ? { truncated: true, gaps } : {}) }, () =>
    [items.length ? table([heading, ...items.map(row)]) : none, ...gaps.map((gap) => `This list is cut. ${gap}`)].join(
      '\n',
    ),
  );
  return exitCode;
}
