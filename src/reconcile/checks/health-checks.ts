import { once } from 'node:events';
import { connect } from 'node:net';
import type { Outputs } from '../../model/job.ts';
import type { TerraformSpec } from '../../model/schema/terraform.ts';
import { splitAlias } from '../../model/spec.ts';
import { outputText } from '../../plan/outputs.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import { sendHttp } from '../../support/http/client.ts';
import { reasonWithoutUrl } from '../../support/http/errors.ts';
import { parseDuration } from '../../support/time.ts';
import { renderTemplate } from '../../template/render.ts';

type HealthCheck = NonNullable<TerraformSpec['healthChecks']>[number];

/** Returns what failed, or nothing if all passed. */
export async function runHealthChecks(spec: TerraformSpec, outputs: Outputs): Promise<string | undefined> {
  const texts = new Map(Object.entries(outputs).map(([name, output]) => [name, outputText(output)]));
  const aliases = (spec.writeOutputsToSecret?.outputs ?? [])
    .map(splitAlias)
    .map(([name, alias]) => [alias, texts.get(name)]);
  const data = Object.fromEntries([...texts, ...aliases]);
  const faults = await Promise.all(
    (spec.healthChecks ?? []).map((check) =>
      probe(check, data).then(
        () => [],
        (error: unknown) => [
          `Health check ${check.name} failed: ${error instanceof UserError ? messageOf(error) : reasonWithoutUrl(error)}`,
        ],
      ),
    ),
  );
  return faults.flat().join('\n') || undefined;
}

async function probe({ name, type, url = '', address = '', timeout }: HealthCheck, data: unknown): Promise<void> {
  const template = type === 'http' ? url : address;
  const target = renderTemplate(template, data, {
    name,
    left: template.includes('${{') ? '${{' : '{{',
    missingKey: 'error',
  });
  const timeoutMs = parseDuration(timeout) || 20_000;
  if (type === 'http') {
    // The connection is not kept, so that the next check also shows whether a new one can be made.
    const headers = { connection: 'close' };
    const { status } = await sendHttp({ url: new URL(target), headers, timeoutMs, skipBody: true });
    if (status < 200 || status > 399) throw new UserError(`the answer was ${status}`);
    return;
  }
  const [, host, port] = /^\[?([^/]+?)\]?:(\d+)$/.exec(target) ?? [];
  if (!host) throw new UserError('its address is not HOST:PORT');
  const socket = connect({ host, port: Number(port), signal: AbortSignal.timeout(timeoutMs) });
  await once(socket, 'connect');
  socket.destroy();
}
