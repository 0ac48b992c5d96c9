// A forge's webhooks. A delivery only triggers a poll: all decisions rest on what the forge's API then answers.
import type { Home } from '../reconcile/ports.ts';
import { readDelivery } from './forges/index.ts';
import type { PullPlanner } from './planner.ts';
import { isRepository } from './settings/location.ts';

export type Receipt = 'accepted' | 'unreadable' | 'unsigned';

/** `sharedSecret` verifies any repository's deliveries. A token Secret's `webhookSecret` verifies only its own. */
export async function receive(
  { home, planner, sharedSecret = '' }: { home: Home; planner: PullPlanner; sharedSecret?: string },
  headers: Headers,
  body: Buffer,
): Promise<Receipt> {
  const delivery = readDelivery(headers, body);
  if (!delivery) return 'unreadable';
  const { repository, about } = delivery;
  const hasSharedSecret = delivery.signedWith(sharedSecret);
  const repositories = planner
    .repositories()
    .filter(({ settings }) => !repository || settings.repository.toLowerCase() === repository.toLowerCase())
    .filter(({ settings }) => hasSharedSecret || delivery.signedWith(settings.secret.webhookSecret?.trim() ?? ''));
  if (!hasSharedSecret && !repositories.length) return 'unsigned';
  if (!repository || about.type === 'other') return 'accepted';

  for (const { poll } of repositories) poll(about.type === 'pull' ? about.number : undefined);
  const watchedObjects = repositories.flatMap(({ watchedObjects }) => [...watchedObjects.values()]);
  // A standby replica cannot sync. It goes on to request a fetch of the source, which makes the leader poll.
  if (about.type === 'pull' && watchedObjects.every(({ object }) => home.objects.manages(object))) return 'accepted';
  const namespaces = new Set(watchedObjects.map(({ settings }) => settings.source.namespace));
  const sources = home.sources
    .gitNames()
    .filter((name) => hasSharedSecret || namespaces.has(name.namespace))
    .filter((name) => isRepository(home.sources.gitSpec(name)?.url ?? '', repository));
  await Promise.all(sources.map(home.sources.poke));
  return 'accepted';
}
