// The HTTP server of `up --listen`.
import { embeddedConsole } from '../../../embedded/console/console.ts';
import { readTokens } from '../../../embedded/console/tokens.ts';
import { keyOf } from '../../../model/objects.ts';
import { receive } from '../../../pull-requests/deliveries.ts';
import { createApp } from '../../../server/app.ts';
import { type Address, listen } from '../../../server/listen.ts';
import { messageOf } from '../../../support/errors.ts';
import { engineChoice, runnerPool } from '../../connection/embedded.ts';
import { commandFor } from '../../output/hints.ts';
import type { Opened, ServeOptions } from './session.ts';

type Reviewing = Awaited<ReturnType<Opened['session']['review']>>;

const shortToken = 16;

export async function serveConsole(
  address: Address,
  options: ServeOptions,
  { db, reporter }: Opened,
  reviewing: Reviewing,
) {
  const { home } = reviewing;
  const { host = '127.0.0.1' } = address;
  const say = reporter.onNote;
  const tokens = readTokens(process.env);

  function subscribe(listener: (key: string) => void): void {
    home.subscribe((id) => id.startsWith('Terraform/') && listener(id.slice('Terraform/'.length)));
    // A home does not announce a new status, since no decision follows from one.
    const { onEvent } = reporter;
    reporter.onEvent = (event) => {
      onEvent(event);
      if (event.type !== 'status' || event.written) listener(keyOf(event.object));
    };
  }

  const sharedSecret = process.env.NIGARI_WEBHOOK_SECRET;
  const app = createApp({
    consoleHome: embeddedConsole({
      dataDir: db.dir,
      planKey: home.planKey,
      engine: engineChoice(options),
      userOf: tokens.userOf,
      newPool: runnerPool,
      subscribe,
      command: (...words) => commandFor(options, ...words),
      onNote: say,
    }),
    externalUrl: options.externalUrl,
    allowedHosts: [host, ...(options.allowedHost ?? [])],
    obstacle: () => undefined,
    receive: (headers, body) => receive({ ...reviewing, sharedSecret }, headers, body),
    onError: (error) => say(`error: ${messageOf(error)}`),
  });
  const server = await listen({ ...address, host }, app);
  const url = `http://${host.includes(':') ? `[${host}]` : host}:${server.port}`;
  say(`Listening on ${url}`);
  const signIn = `${options.externalUrl ?? url.replace(/\/\/(0\.0\.0\.0|\[::\])/, '//localhost')}/login`;
  say(`Open the console: ${signIn}${tokens.generated ? `#token=${tokens.generated}` : ' (sign in with NIGARI_TOKEN)'}`);
  if (tokens.shortest < shortToken) say(`warning: a token of under ${shortToken} characters can be guessed.`);
  return { ...server, url };
}
