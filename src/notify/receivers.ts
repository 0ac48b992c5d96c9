import { createHmac } from 'node:crypto';
import { keyOf, type ObjectName, type Terraform } from '../model/objects.ts';
import type { Objects } from '../reconcile/ports.ts';
import { UserError } from '../support/errors.ts';
import type { News, NewsKind } from './news.ts';

export interface Receiver {
  /** Names it in the ledger and in messages. Its URL is a secret. */
  name: string;
  type: 'webhook' | 'slack';
  events?: NewsKind[];
  open(): Promise<{ url: string; secret?: string }>;
}

export function receiversOf({ namespace, spec }: Terraform, objects: Objects, env: NodeJS.ProcessEnv): Receiver[] {
  const operators = (['webhook', 'slack'] as const).flatMap((type): Receiver[] => {
    const name = `NIGARI_NOTIFY_${type.toUpperCase()}_URL`;
    const url = env[name];
    return url ? [{ name, type, open: async () => ({ url, secret: env.NIGARI_NOTIFY_WEBHOOK_SECRET }) }] : [];
  });
  const own = (spec.notifications ?? []).map(({ type, events, secretRef: { name } }) => ({
    name: `${type} ${name}`,
    type,
    events,
    async open() {
      const data = (await objects.data('Secret', { namespace, name }))?.data ?? {};
      const [url, secret] = [data.url, data.secret].map(
        (value) => value && Buffer.from(value, 'base64').toString().trim(),
      );
      if (!url) throw new UserError(`the Secret ${namespace}/${name} does not exist, or has no key "url"`);
      return { url, secret };
    },
  }));
  return [...operators, ...own];
}

export interface Notice extends ObjectName, Omit<News, 'key'> {
  /** The same if a delivery is repeated. */
  id: string;
  time: string;
  url?: string;
}

export function requestFor({ type }: Receiver, secret: string | undefined, notice: Notice, now: number) {
  if (type === 'slack') return { body: JSON.stringify(slackMessage(notice)), headers: {} };
  if (!secret) throw new UserError('there is no secret to sign with');
  const body = JSON.stringify(notice);
  const timestamp = String(Math.floor(now / 1000));
  const signature = createHmac('sha256', secret).update(`${timestamp}.${body}`).digest('hex');
  const headers = {
    'x-nigari-event': notice.event,
    'x-nigari-timestamp': timestamp,
    'x-nigari-signature': `sha256=${signature}`,
  };
  return { body, headers };
}

/** Only nigari's own words are markup. A module's text could otherwise mention a channel or forge a link. */
function slackMessage({ event, message, url, planId, ...object }: Notice) {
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
