// Credential plugins, by the protocol of client.authentication.k8s.io. The official client's own support tells the
// plugin nothing and hides its prompts.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import * as z from 'zod';
import { hasCode, messageOf, UserError } from '../../support/errors.ts';
import { readJson } from '../../support/json.ts';

export const execSchema = z.object({
  apiVersion: z.enum(['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1']),
  command: z.string().min(1),
  args: z.array(z.string()).nullish(),
  env: z.array(z.object({ name: z.string(), value: z.string() })).nullish(),
  installHint: z.string().nullish(),
  provideClusterInfo: z.boolean().nullish(),
  interactiveMode: z.enum(['Never', 'IfAvailable', 'Always']).nullish(),
});

type Exec = z.infer<typeof execSchema>;

const answerSchema = z.object({
  apiVersion: z.string(),
  status: z.object({
    token: z.string().nullish(),
    clientCertificateData: z.string().nullish(),
    clientKeyData: z.string().nullish(),
    expirationTimestamp: z.string().nullish(),
  }),
});

export type PluginCredential = z.infer<typeof answerSchema>['status'];

/** The plugin's output is a secret, so no message quotes it. */
export function credentialIn(output: string, { apiVersion, command }: Exec): PluginCredential {
  const fault = (what: string) => new UserError(`The credential plugin ${command} ${what}.`);
  const answer = readJson(output, answerSchema);
  if (!answer) throw fault('did not print an ExecCredential with a status');
  const { token, clientCertificateData, clientKeyData } = answer.status;
  if (answer.apiVersion !== apiVersion) throw fault(`answered in another version than the kubeconfig's ${apiVersion}`);
  if (!clientCertificateData !== !clientKeyData) throw fault('gave only one of a certificate and its key');
  if (!token && !clientKeyData) throw fault('gave neither a token nor a certificate');
  return answer.status;
}

async function runPlugin(exec: Exec, cluster: () => object): Promise<PluginCredential> {
  const { apiVersion, command, interactiveMode } = exec;
  const interactive = interactiveMode !== 'Never' && isatty(0);
  if (interactiveMode === 'Always' && !interactive)
    throw new UserError(`The credential plugin ${command} has interactiveMode: Always, and needs a terminal.`);
  const spec = { cluster: exec.provideClusterInfo ? cluster() : undefined, interactive };
  const env = {
    ...process.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
  };
  const child = spawn(command, exec.args ?? [], {
    env,
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
  });
  const [output, [code, signal]] = await Promise.all([text(child.stdout), once(child, 'close')]).catch((error) => {
    const why = hasCode(error, 'ENOENT') ? `it was not found. ${exec.installHint ?? ''}` : messageOf(error);
    throw new UserError(`Cannot run the credential plugin ${command}: ${why}`.trim());
  });
  if (code !== 0) throw new UserError(`The credential plugin ${command} failed with ${signal ?? `exit code ${code}`}.`);
  return credentialIn(output, exec);
}

/** Runs the plugin once for all callers, and again when its credential has expired or been refused. */
export function execPlugin(exec: Exec, cluster: () => object) {
  let running: Promise<PluginCredential> | undefined;
  let known: PluginCredential | undefined;
  return {
    async credential(): Promise<PluginCredential> {
      const hasExpired = Date.parse(known?.expirationTimestamp ?? '') <= Date.now();
      if (known && !hasExpired) return known;
      running ??= runPlugin(exec, cluster).finally(() => {
        running = undefined;
      });
      known = await running;
      return known;
    },
    forget(): void {
      known = undefined;
    },
  };
}
