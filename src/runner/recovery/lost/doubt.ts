// Keeps track of suspects from one job to the next, until each is in state, imported or forgotten.

import type { PlanContent } from '../../../engine/formats/plan-json.ts';
import { redactAddress } from '../../../masking/masks.ts';
import { Failure } from '../../../model/problem.ts';
import { fromPrivateBlob, toPrivateBlob } from '../../../model/records/blobs.ts';
import { listSome, namespaceFlag } from '../../../plan/describe.ts';
import type { EngineServices, Services } from '../../services.ts';
import { unpackAttachments } from '../../workspace/attachments.ts';
import { readJournal } from './journal.ts';
import { afterSilence, isMissing, type Suspect } from './suspects.ts';

/** They are part of status, which has to fit in one Kubernetes object. */
const listedLimit = 100;

const shown = ({ output }: Services, { address }: Suspect) => redactAddress(address, output.redact).slice(0, 500);

/** Records the suspects. `lost` are those among them that state is known to lack. */
export async function reportSuspects(services: Services, suspects: Suspect[], lost: Suspect[]): Promise<void> {
  const { job, host, report } = services;
  const doubt = suspects.length
    ? {
        suspects: await host.blobs.put('suspects', toPrivateBlob(job.salt, suspects)),
        job: job.id,
        forgotten: [],
        lost: lost.slice(0, listedLimit).map((suspect) => shown(services, suspect)),
        count: lost.length,
      }
    : null;
  report.add({ doubt });
}

export function lostFailure(services: Services, lost: Suspect[], cause = ''): Failure {
  const { object } = services.job;
  const command = (verb: string, rest: string) => `"nigari ${verb} ${object.name} ${rest}${namespaceFlag(object)}"`;
  const addresses = lost.map((suspect) => shown(services, suspect));
  const message = [
    `${listSome(addresses, 10)} may exist, but state does not hold ${lost.length > 1 ? 'them' : 'it'}. Nothing is applied until you say which is true.`,
    `If it exists, run ${command('import', 'ADDRESS ID')}. If it does not, run ${command('forget', 'ADDRESS')}.`,
    cause,
  ];
  return new Failure('ResourceLost', message.join('\n').trim());
}

export async function suspectsOf(services: Services, planned: Suspect[] = []): Promise<Suspect[]> {
  const { doubt } = services.job.recovery;
  if (!doubt) return [];
  const content = await services.host.blobs.get(doubt.suspects);
  let suspects: Suspect[];
  if (!content) {
    // Without the list, any resource that the plan creates may be one of them.
    suspects = planned.concat(doubt.lost.map((address) => ({ address })));
    suspects = [...new Map(suspects.map((suspect) => [suspect.address, suspect])).values()];
  } else if (doubt.suspects.kind === 'suspects') suspects = fromPrivateBlob(content);
  else suspects = afterSilence(unpackAttachments(content).creates, readJournal(services.host, doubt.job));
  const forgotten = new Set(doubt.forgotten);
  return suspects.filter((suspect) => !forgotten.has(shown(services, suspect)));
}

export interface Account {
  missing: Suspect[];
  /** Those of the missing that this plan brings into state. */
  imported: Suspect[];
  /** Addresses at which state holds an object that is gone, so that the engine ignores an import. */
  blocked: string[];
}

/** Compares the suspects with state and with a new plan, which is absent if it has no changes. */
export async function accountFor(services: EngineServices, suspects: Suspect[], plan?: PlanContent): Promise<Account> {
  if (!suspects.length) return { missing: [], imported: [], blocked: [] };
  const state = await services.driver.state.read();
  const actions = new Map(plan?.changes.map(({ address, action }) => [address, action]));
  const expected = new Set(plan?.expected);
  const wanted = new Set(services.job.inputs.imports?.map(({ to }) => to));
  const missing = suspects.filter((suspect) => isMissing(suspect, state, actions.get(suspect.address)));
  const creates = (address: string) => actions.get(address) === 'create';
  // If the new one exists, as the import says, then the one that it replaced had been destroyed.
  const destroyed = new Set(
    plan?.changes.flatMap(({ address, change }) => (change.actions.join() === 'delete,create' ? address : [])),
  );
  return {
    missing,
    imported: missing.filter(({ address }) => !state.holds(address) && expected.has(address) && !creates(address)),
    blocked: missing.flatMap(({ address }) =>
      wanted.has(address) && state.holds(address) && (creates(address) || destroyed.has(address)) ? address : [],
    ),
  };
}
