import { displayName, type Finding } from '../../manifest/findings.ts';
import { keyOf, type ObjectName } from '../../model/objects.ts';
import type { Catalogue } from '../../server/console-home.ts';
import { toJson } from '../../support/json.ts';
import { readDetails } from '../client.ts';
import { inScope, runningUps } from '../manifests/scope.ts';
import type { Database } from '../store/database.ts';
import { terraformNames } from '../store/objects.ts';

/** What the `up` that serves the console knows, and the database does not. */
export interface OwnSession {
  manages(name: ObjectName): boolean;
  findings(): Finding[];
  /** As in a catalogue. */
  subscribe: Catalogue['subscribe'];
}

/** Nothing announces that another `up` has started or died. */
const pollMs = 2000;

export function openCatalogue(db: Database, own: OwnSession, signal: AbortSignal): Catalogue {
  let ups = runningUps(db);
  return {
    names: () => terraformNames(db),
    read(name) {
      const details = readDetails(db, name);
      if (!details) return undefined;
      const { resource, object, ledger, approval } = details;
      const unwatched = !own.manages(name) && !ups.some((scope) => inScope(db, scope, name));
      const mark = toJson(resource) + JSON.stringify([ledger, approval, object.requests, unwatched]);
      return { resource, mark, unwatched };
    },
    faults: () =>
      own
        .findings()
        .filter(({ severity, object }) => severity === 'error' && !object?.startsWith('Terraform/'))
        .map(({ file, line, object, message }) => ({ file: displayName(file), line, object, message })),
    subscribe(listener) {
      own.subscribe(listener);
      const timer = setInterval(() => {
        const before = ups;
        ups = runningUps(db);
        if (toJson(ups) !== toJson(before)) for (const name of terraformNames(db)) listener(keyOf(name));
      }, pollMs).unref();
      signal.addEventListener('abort', () => clearInterval(timer));
    },
  };
}
