// `--archive` and `--keep-applies` for `run` and `up`.
import type { App } from '../../../app/app.ts';
import { startArchiving } from '../../../embedded/archive.ts';
import { archiveOf, type RecordOptions, rememberRecordOptions } from '../../../embedded/store/archive.ts';
import type { Database } from '../../../embedded/store/database.ts';

/**
 * Call it as soon as the session has started: the options are then in force before its first commit, and a command
 * that is refused has changed nothing. It returns what to call once the session has stopped.
 */
export async function keepRecord(db: Database, options: RecordOptions, app: App, onNote: (line: string) => void) {
  const before = archiveOf(db);
  rememberRecordOptions(db, options);
  if (before && options.archive && options.archive !== before)
    onNote(`warning: This data folder's archive was ${before}, and is now ${options.archive}.`);
  const archiving = await startArchiving(db, onNote);
  app.onEvent((event) => {
    if (event.type === 'job-ended' && event.claim.kind === 'apply') archiving?.wake();
  });
  return async () => archiving?.finish();
}
