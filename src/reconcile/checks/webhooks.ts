// Asks post-planning webhooks whether a plan may be applied.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Terraform, terraformApiVersion } from '../../model/objects.ts';
import { webhooksOf } from '../../model/spec.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import { sendHttp } from '../../support/http/client.ts';
import { reasonWithoutUrl } from '../../support/http/errors.ts';
import { structureIn, toJson } from '../../support/json.ts';
import { renderTemplate } from '../../template/render.ts';

type Webhook = ReturnType<typeof webhooksOf>[number];

const limits = { timeoutMs: 30_000, maxBytes: 4 * 2 ** 20, retries: 2 };

/** Returns the first refusal, or nothing if all agree. */
export async function runWebhooks(object: Terraform, planJson: string): Promise<string | undefined> {
  for (const hook of webhooksOf(object.spec)) {
    const refusal = await ask(hook, payloadFor(hook, object, planJson)).catch((error: unknown) => {
      const host = URL.canParse(hook.url) ? new URL(hook.url).host : 'an invalid URL';
      return `The webhook at ${host} failed: ${error instanceof UserError ? messageOf(error) : reasonWithoutUrl(error)}`;
    });
    if (refusal) return refusal;
  }
  return undefined;
}

function payloadFor(
  { payloadType }: Webhook,
  { namespace, name, uid, generation, labels, annotations, spec }: Terraform,
  planJson: string,
): string {
  if (payloadType === 'PlanOnly') return planJson;
  const object = toJson({
    apiVersion: terraformApiVersion,
    kind: 'Terraform',
    metadata: { name, namespace, uid, generation, labels, annotations },
    spec,
  });
  return payloadType === 'SpecOnly' ? object : `${object.slice(0, -1)},"status":{"tfplan":${planJson}}}`;
}

function tlsFor({ hostname }: URL) {
  if (process.env.DISABLE_WEBHOOK_TLS_VERIFY === '1' || /^\.+$/.test(hostname)) return {};
  const read = (name: string) => {
    const file = join(process.env.NIGARI_CERTS_DIR || '/etc/certs', hostname, name);
    return existsSync(file) ? readFileSync(file) : undefined;
  };
  return { ca: read('ca.crt'), cert: read('tls.crt'), key: read('tls.key') };
}

async function ask(
  { url, testExpression = '', errorMessageTemplate }: Webhook,
  payload: string,
): Promise<string | undefined> {
  const { status, body } = await sendHttp({
    url: new URL(url),
    method: 'POST',
    // A POST is not repeated, so it must not meet a kept connection that the server has just closed.
    headers: { 'content-type': 'application/json', connection: 'close' },
    body: payload,
    tls: tlsFor(new URL(url)),
    ...limits,
  });
  if (status !== 200) throw new UserError(`the answer was ${status}`);
  const reply = structureIn(body.toString());
  if (reply === undefined) throw new UserError('its reply is not JSON');
  const render = (name: string, template: string) => renderTemplate(template, reply, { name, left: '${{' }).trim();
  const verdict = render('testExpression', testExpression);
  if (verdict === 'true' || verdict === 'yes') return undefined;
  if (verdict !== 'false' && verdict !== 'no')
    throw new UserError('testExpression gave none of true, yes, false and no');
  return render('errorMessageTemplate', errorMessageTemplate ?? '') || 'A webhook refused the plan.';
}
