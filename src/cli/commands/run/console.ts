// The HTTP server of `up --listen`.

import { embeddedConsole } from '../../../embedded/console/console.ts';
import { readTokens } from '../../../embedded/console/tokens.ts';
import { keyInId, keyOf } from '../../../model/objects.ts';
import type { Address } from '../../../server/listen.ts';
import { engineChoice, runnerPool } from '../../connection/embedded.ts';
import { commandFor } from '../../output/hints.ts';
import type { Opened, ServeOptions } from './session.ts';

const shortToken = 16;

export async function serveConsole(address: Address, options: ServeOptions, { db, app, session, reporter }: Opened) {
  const { home } = session;
  const { host = '127.0.0.1' } = address;
  const say = reporter.onNote;
  const tokens = readTokens(process.env);

  function subscribe(listener: (key?: string) => void): void {
    session.onLoad(listener);
    home.subscribe((id) => id.startsWith('Terraform/') && listener(keyInId(id)));
    // A home does not announce a new status, since no decision follows from one.
    app.onEvent((event) => {
      if (event.type !== 'status' || event.written) listener(keyOf(event.object));
    });
  }

  const consoleHome = embeddedConsole({
    dataDir: db.dir,
    planKey: home.planKey,
    engine: engineChoice(options),
    userOf: tokens.userOf,
    newPool: runnerPool,
    subscribe,
    manages: session.manages,
    findings: session.findings,
    reportOf: session.reportOf,
    command: (...words) => commandFor(options, ...words),
    onNote: say,
  });
  const allowedHosts = [host, ...(options.allowedHost ?? [])];
  const server = await app.listen({ ...address, host }, { consoleHome, allowedHosts });
  const url = `http://${host.includes(':') ? `[${host}]` : host}:${server.port}`;
  app.setDefaultUrl(url);
  say(`Listening on ${url}`);
  const signIn = `${options.externalUrl ?? url.replace(/\/\/(0\.0\.0\.0|\[::\])/, '//localhost')}/login`;
  say(`Open the console: ${signIn}${tokens.generated ? `#token=${tokens.generated}` : ' (sign in with NIGARI_TOKEN)'}`);
  if (tokens.shortest < shortToken) say(`warning: a token of under ${shortToken} characters can be guessed.`);
  return server;
}
