import { createHmac } from 'node:crypto';
import { keyOf, type ObjectName, type Terraform } from '../model/objects.ts';
import type { Objects } from '../reconcile/ports.ts';
import { UserError } from '../support/errors.ts';
import type { Notification, NotificationEvent } from './notifications.ts';

export interface Receiver {
  /** Identifies it in the ledger and in messages, where its URL, which is a secret, must not appear. */
  name: string;
  type: 'webhook' | 'slack';
  events?: NotificationEvent[];
  readAddress(): Promise<{ url: string; secret?: string }>;
}

export function receiversOf({ namespace, spec }: Terraform, objects: Objects, env: NodeJS.ProcessEnv): Receiver[] {
  const operatorReceivers = (['webhook', 'slack'] as const).flatMap((type): Receiver[] => {
    const name = `NIGARI_NOTIFY_${type.toUpperCase()}_URL`;
    const url = env[name];
    return url ? [{ name, type, readAddress: async () => ({ url, secret: env.NIGARI_NOTIFY_WEBHOOK_SECRET }) }] : [];
  });
  const objectReceivers = (spec.notifications ?? []).map(({ type, events, secretRef: { name } }) => ({
    name: `${type} ${name}`,
    type,
    events,
    async readAddress() {
      const data = (await objects.data('Secret', { namespace, name }))?.data ?? {};
      const [url, secret] = [data.url, data.secret].map(
        (value) => value && Buffer.from(value, 'base64').toString().trim(),
      );
      if (!url) throw new UserError(`the Secret ${namespace}/${name} does not exist, or has no key "url"`);
      return { url, secret };
    },
  }));
  return [...operatorReceivers, ...objectReceivers];
}

export interface Payload extends ObjectName, Omit<Notification, 'key'> {
  /** The same if a delivery is repeated. */
  id: string;
  time: string;
  url?: string;
}

export function requestFor({ type }: Receiver, secret: string | undefined, payload: Payload, now: number) {
  if (type === 'slack') return { body: JSON.stringify(slackMessage(payload)), headers: {} };
  if (!secret) throw new UserError('there is no secret to sign with');
  const body = JSON.stringify(payload);
  const timestamp = String(Math.floor(now / 1000));
  const signature = createHmac('sha256', secret).update(`${timestamp}.${body}`).digest('hex');
  const headers = {
    'x-nigari-event': payload.event,
    'x-nigari-timestamp': timestamp,
    'x-nigari-signature': `sha256=${signature}`,
  };
  return { body, headers };
}

/** The message is sent as plain text. As markup, text from a module could mention a channel or fake a link. */
function slackMessage({ event, message, url, planId, ...object }: Payload) {
  const title = `${keyOf(object)}: ${event}`;
  const link = url ? ` · <${url}|${planId ? 'Open the plan' : 'Open'}>` : '';
  const plain = (text: string) => ({ type: 'plain_text', text: text.slice(0, 2900), emoji: false });
  const command = `nigari ${planId ? 'show plan' : 'explain'} ${object.name} -n ${object.namespace}`;
  const escaped = message.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return {
    text: title + link,
    blocks: [
      { type: 'section', text: { type: 'mrkdwn', text: `*${title}*${link}`, verbatim: true } },
      { type: 'section', text: plain(escaped) },
      { type: 'context', elements: [plain([planId, command].filter(Boolean).join(' · '))] },
    ],
  };
}
