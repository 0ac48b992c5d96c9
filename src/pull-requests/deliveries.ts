// A forge's webhooks. They only say where to look: what is done is decided from what the forge's API then answers.
import type { Home } from '../reconcile/ports.ts';
import { readDelivery } from './forges/index.ts';
import type { PullPlanner } from './planner.ts';
import { isRepository } from './settings/location.ts';

export type Receipt = 'accepted' | 'unreadable' | 'unsigned';

/** `sharedSecret` counts for every repository, and the key `webhookSecret` of a token's Secret for those of that token. */
export async function receive(
  { home, planner, sharedSecret = '' }: { home: Home; planner: PullPlanner; sharedSecret?: string },
  headers: Headers,
  body: Buffer,
): Promise<Receipt> {
  const delivery = readDelivery(headers, body);
  if (!delivery) return 'unreadable';
  const { repository, about } = delivery;
  const forAll = delivery.signedWith(sharedSecret);
  const watched = planner
    .repositories()
    .filter(({ target }) => target.repository.toLowerCase() === repository.toLowerCase())
    .filter(({ target }) => forAll || delivery.signedWith(target.secret.webhookSecret?.trim() ?? ''));
  if (!forAll && !watched.length) return 'unsigned';
  if (about.type === 'other') return 'accepted';

  for (const { poll } of watched) poll(about.type === 'pull' ? about.number : undefined);
  const members = watched.flatMap(({ members }) => [...members.values()]);
  // A replica that stands by reaches the leader through the source.
  if (about.type === 'pull' && members.every(({ object }) => home.objects.manages(object))) return 'accepted';
  const namespaces = new Set(members.map(({ target }) => target.source.namespace));
  const sources = home.sources
    .gitNames()
    .filter(
      (name) =>
        (forAll || namespaces.has(name.namespace)) && isRepository(home.sources.gitSpec(name)?.url ?? '', repository),
    );
  await Promise.all(sources.map(home.sources.poke));
  return 'accepted';
}
