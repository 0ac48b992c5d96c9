import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { hostname } from 'node:os';
import type { Client } from '../../../client/client.ts';
import { mustGet } from '../../../client/requests.ts';
import { type BreakGlassSession, breakGlassLine } from '../../../model/job.ts';
import { breakGlassToken, type ObjectName } from '../../../model/objects.ts';
import { hasCode, UserError } from '../../../support/errors.ts';
import { withObject } from '../../connection/connect.ts';
import { repeatableFlags } from '../../connection/kubectl-flags.ts';
import type { GlobalOptions } from '../../options.ts';
import { note } from '../../output/print.ts';

/** Removing the marker tells the runner to go on, however the command ends. */
const script = 'marker=$2; trap \'rm -f "$marker"\' EXIT; trap exit HUP INT TERM; cd "$1" || exit; shift 2; "$@"';

export const breakGlass = (options: GlobalOptions, name: string, ...command: string[]) =>
  withObject(options, name, async ({ object, ledger }, client) => {
    const token = breakGlassToken + crypto.randomUUID();
    if (!ledger.claim?.glass) await client.request(object, 'replan', token);
    const { job, host, pod, folder, marker } = await sessionFor(client, object, token);
    if (!pod && host !== hostname())
      throw new UserError(`The runner is on ${host}. There, work in ${folder}, then remove ${marker}.`);

    note(`You are in the working folder of ${name}. When you leave, it is planned again.`);
    const shell = [
      'sh',
      '-c',
      script,
      'sh',
      folder,
      marker,
      ...(command.length ? command : [pod ? 'sh' : process.env.SHELL || 'sh']),
    ];
    const flag = (option: string, value?: string) => (value ? [`--${option}=${value}`] : []);
    const cluster = [
      ...flag('kubeconfig', options.kubeconfig),
      ...flag('context', options.context),
      ...flag('namespace', object.namespace),
      ...flag('token', options.token),
      ...repeatableFlags(options),
    ];
    const exec = [
      'kubectl',
      'exec',
      ...cluster,
      process.stdin.isTTY ? '-it' : '-i',
      '--container=tf-runner',
      host,
      '--',
    ];
    const [program = 'sh', ...args] = pod ? [...exec, ...shell] : shell;
    // Ctrl-C is for the shell.
    process.on('SIGINT', () => {});
    const [code] = await once(spawn(program, args, { stdio: 'inherit' }), 'exit').catch((error: unknown) => {
      throw hasCode(error, 'ENOENT')
        ? new UserError(`This needs ${program} on the PATH. The runner ${host} waits until ${marker} is removed.`)
        : error;
    });
    if (pod && code)
      note(`If the shell did not start, the runner waits until ${marker} is removed, or the pod ${host} is deleted.`);
    else while ((await mustGet(client, object)).ledger.claim?.id === job) await client.nextChange();
    return Number(code ?? 1);
  });

async function sessionFor(
  client: Client,
  name: ObjectName,
  token: string,
): Promise<BreakGlassSession & { job: string }> {
  for (; ; await client.nextChange()) {
    const { object, ledger } = await mustGet(client, name);
    if (ledger.answer?.token === token) throw new UserError(ledger.answer.message);
    if (!ledger.claim?.glass) continue;
    const log = await client.readLog(object, ledger.claim.id, 0);
    const line = log.split('\n').find((text) => text.startsWith(breakGlassLine));
    if (line) return { ...JSON.parse(line.slice(breakGlassLine.length)), job: ledger.claim.id };
  }
}
