import { emptyLedger } from '../../model/records/ledger.ts';
import type { Records } from '../../reconcile/ports.ts';
import { type Api, unless } from '../api/api.ts';
import { kinds } from '../api/kinds.ts';
import type { Terraforms } from '../objects/terraforms.ts';
import { dropOldPlans } from './old-plans.ts';
import { hasEnded, type UpstreamRunners, wasAtWork } from './runner-pods.ts';
import { isAhead, seeded } from './seed.ts';

/** Records whose `load` first takes in what tofu-controller did, so that no decision is ever made without it. */
export function adopting(api: Api, records: Records, { own }: Terraforms, runners: UpstreamRunners): Records {
  const load: Records['load'] = async (object) => {
    const stored = await records.load(object);
    const resource = own.get(object);
    const status = resource?.metadata.uid === object.uid ? resource.status : undefined;
    if (!isAhead(status, stored.ledger, stored.ledger !== emptyLedger, Date.now())) return stored;
    const ledger = seeded(stored.ledger, object, status, Date.now());
    // Its namespace may take no new records. A job's claim commits the seed, and until then status repeats it.
    if (object.deletion) return { ...stored, ledger };

    await dropOldPlans(api, object);
    const pod = runners.podOf(object);
    // A controller that runs no pods may not delete any. Status then asks for it.
    if (pod && (hasEnded(pod) || !wasAtWork(status))) await unless(api.remove(kinds.Pod, pod.metadata), 403);
    await records.commit(object, stored.version, ledger);
    return load(object);
  };
  return { ...records, load };
}
