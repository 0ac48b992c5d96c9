// What `run` and `up` share.

import { join, resolve } from 'node:path';
import { closest } from 'fastest-levenshtein';
import type { SessionOptions } from '../../../embedded/session.ts';
import type { RecordOptions } from '../../../embedded/store/archive.ts';
import { hasDatabase, openDatabase } from '../../../embedded/store/database.ts';
import type { GivenPaths } from '../../../manifest/paths.ts';
import { describeGiven, givenPaths, requireGiven } from '../../../manifest/paths.ts';
import type { ObjectName } from '../../../model/objects.ts';
import type { Selection } from '../../../model/selection.ts';
import { isNamedBy } from '../../../model/selection.ts';
import type { Address } from '../../../server/listen.ts';
import { UserError } from '../../../support/errors.ts';
import { engineChoice, runnerPool } from '../../connection/embedded.ts';
import type { GlobalOptions } from '../../options.ts';
import { keepRecord } from './record.ts';

export interface ControlOptions extends GlobalOptions, RecordOptions, GivenPaths, Selection {
  concurrency?: number;
  passEnv?: string[];
  backendConfig?: Record<string, string>;
  guardrails?: string;
  planStore?: string;
  planOnly?: boolean;
  allowCrossNamespaceRefs?: boolean;
  allowBreakTheGlass?: boolean;
}

export async function openSession(
  options: ControlOptions & Pick<ServeOptions, 'externalUrl'>,
  mode: SessionOptions['mode'],
) {
  requireGiven(options);
  const storeDir = options.planStore === undefined ? undefined : resolve(options.planStore);
  const store = storeDir && (await import('../../../embedded/plan-store/store.ts'));
  if (store) store.checkPlanStore(storeDir);
  const pool = runnerPool();
  // The runner starts while this process loads the rest of its code.
  pool.warm();
  try {
    const guardrails = options.guardrails && resolve(options.guardrails);
    if (guardrails) (await import('../../../manifest/guardrails-file.ts')).readGuardrails(guardrails);
    const newDataFolder = !hasDatabase(options.data);
    const db = openDatabase(options.data);
    const paths = await givenPaths(options, join(db.dir, 'pipes'));
    const [{ startSession }, { createReporter }, { createApp }] = await Promise.all([
      import('../../../embedded/session.ts'),
      import('../../output/reporter.ts'),
      import('../../../app/app.ts'),
    ]);
    const reporter = await createReporter(db, options, mode === 'forever');
    const passEnv = [...(options.passEnv ?? []), process.env.NIGARI_PASS_ENV ?? ''].flatMap((list) =>
      list.split(/[,\s]+/),
    );
    const settings = {
      engine: engineChoice(options),
      passEnv: passEnv.filter(Boolean),
      backendConfig: options.backendConfig,
      guardrails,
      breakTheGlass: options.allowBreakTheGlass,
      crossNamespace: Boolean(options.allowCrossNamespaceRefs),
    };
    const { namespace, only, selector, concurrency } = options;
    const app = await createApp({
      externalUrl: options.externalUrl,
      onError: (message) => reporter.onNote(`error: ${message}`),
      onWarning: (message) => reporter.onNote(`warning: ${message}`),
    });
    const session = startSession(db, {
      mode,
      newDataFolder,
      planOnly: options.planOnly,
      paths,
      namespace,
      only,
      selector,
      concurrency,
      planStore: store ? (home) => store.openPlanStore(storeDir, db, home, reporter.onNote) : undefined,
      settings,
      pool,
      reporter,
      app,
    });
    const finishArchiving = await keepRecord(db, options, app, reporter.onNote);
    const stop = () => session.stop().finally(finishArchiving).finally(app.close);
    return { db, app, session: { ...session, stop }, reporter, newDataFolder };
  } catch (error) {
    pool.close();
    throw error;
  }
}

export interface ServeOptions extends GlobalOptions {
  listen?: Address;
  externalUrl?: string;
  allowedHost?: string[];
  branchPlannerConfig?: string;
}

export type Opened = Awaited<ReturnType<typeof openSession>>;

/** A name that no object has is a mistake, and must not pass for a run with nothing to do. */
export function requireNamed({ only = [] }: Selection, objects: ObjectName[]): void {
  const unknown = only.find((given) => !objects.some((object) => isNamedBy(given, object)));
  if (unknown === undefined) return;
  const hint = objects.length
    ? ` Did you mean ${closest(
        unknown,
        objects.map(({ name }) => name),
      )}?`
    : '';
  throw new UserError(`--only ${unknown}: there is no such object among those of this command.${hint}`);
}

export function noObjects(options: ControlOptions): UserError {
  const limits = [
    options.namespace && ` for namespace ${options.namespace}`,
    options.selector && ` that matches ${options.selector}`,
  ];
  return new UserError(`There is no Terraform object in ${describeGiven(options)}${limits.filter(Boolean).join('')}.`);
}
