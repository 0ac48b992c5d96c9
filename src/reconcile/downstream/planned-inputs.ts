// The inputs that an object will have once the plans of its dependencies are applied.

import type { ModuleFacts } from '../../model/inputs/module.ts';
import type { PlannedBlob, PlannedDependency, PlannedInputs, PlannedOutputs } from '../../model/inputs/planned.ts';
import type { JobInputs } from '../../model/job.ts';
import { keyOf, type Terraform } from '../../model/objects.ts';
import { fromPrivateBlob } from '../../model/records/blobs.ts';
import type { Stamp } from '../../model/records/plan.ts';
import { normalFolder } from '../../model/sets.ts';
import { nameFor } from '../../plan/conflicts/graph.ts';
import { listSome } from '../../plan/describe.ts';
import { type StandIn, standIns, unknownAmong, withStandIn } from '../../plan/downstream/stand-ins.ts';
import { changedParts, isOutputsPart, variableOfPart } from '../../plan/fingerprint.ts';
import { givenVariables } from '../../plan/inputs/rotation.ts';
import { type Changing, changingIn, type Upstream } from '../graph/upstream.ts';
import type { Inputs } from '../inputs/inputs.ts';
import type { Reader } from '../inputs/reader.ts';
import { readAmong } from '../inputs/remote-state.ts';
import { withOverlay, writes } from './overlay.ts';

export type Forecasted =
  /**
   * `open` are the parts of the fingerprint that have unknown values. `mayReadMore`: remote code may read planned
   * outputs that the fingerprint does not cover, which only a runner can find out.
   */
  | { type: 'ready'; stamp: Stamp; ready: NonNullable<Inputs['ready']>; open: string[]; mayReadMore: boolean }
  | { type: 'fetching' }
  | { type: 'deferred'; reason: string }
  /** They will fail in the same way after the apply. */
  | { type: 'failed'; message: string };

/** `resolve` resolves the object's inputs through a reader. */
export async function plannedInputs(
  reader: Reader,
  object: Terraform,
  upstream: Upstream | undefined,
  resolve: (reader: Reader) => Promise<Inputs>,
): Promise<Forecasted> {
  const planned = plannedAbove(reader, object, upstream);
  const first = await resolve(planned.readerWith(standIns[0]));
  const second = planned.hasGivenUnknown() && first.ready ? await resolve(planned.readerWith(standIns[1])) : first;
  const { fact } = second;
  if (fact.state === 'failed') {
    if (fact.reason === 'DependencyNotReady') return { type: 'deferred', reason: fact.message };
    if (!planned.hasGivenUnknown()) return { type: 'failed', message: fact.message };
    return { type: 'deferred', reason: `Its inputs need a value that is not known yet. ${fact.message}` };
  }
  if (fact.state !== 'ready' || first.fact.state !== 'ready' || !first.ready || !second.ready)
    return { type: 'fetching' };
  const open = changedParts(first.fact.stamp, fact.stamp);
  const closed = open.filter((part) => !isOutputsPart(part) && variableOfPart(part) === undefined);
  if (closed.length)
    return {
      type: 'deferred',
      reason: `Only a variable can be unknown in a plan, and this is not known yet: ${listSome(closed, 5)}.`,
    };
  const { job, module, origin } = first.ready;
  const inputs: PlannedInputs = {
    variables: unknownAmong(givenVariables(job), givenVariables(second.ready.job)),
    dependencies: module ? await planned.forRunner(job, module) : [],
    origin,
  };
  const secrets = [...job.secrets, ...planned.replacedSecrets()];
  const ready = { ...first.ready, job: { ...job, secrets, planned: inputs } };
  const mayReadMore = Boolean(module?.callsRemote) && inputs.dependencies.length > 0;
  return { type: 'ready', stamp: first.fact.stamp, ready, open, mayReadMore };
}

function plannedAbove(reader: Reader, object: Terraform, upstream: Upstream | undefined) {
  const { home, onRead } = reader;
  let all: Map<string, Changing> | undefined;
  // Most objects of a long chain read no outputs at all.
  const changing = () => (all ??= new Map([...changingIn(upstream)].filter(([, each]) => comesFirst(each))));
  // In a teardown, it is destroyed while its dependencies still have their outputs.
  const comesFirst = ({ outputs }: Changing) => !(outputs?.destroys && object.spec.destroy);
  const replaced = new Set<string>();
  let gaveUnknown = false;

  /** What another namespace plans is not shown in this one. */
  async function read({ object: owner, outputs }: Changing): Promise<PlannedOutputs | undefined> {
    const stored =
      outputs && owner.namespace === object.namespace && (await home.records.readBlob(owner, outputs.blob));
    if (!stored) return undefined;
    const content = fromPrivateBlob<PlannedBlob>(stored);
    for (const secret of content.replaced) replaced.add(secret);
    return content.outputs;
  }

  async function folderOf(owner: Terraform): Promise<string | undefined> {
    const source = await home.sources.resolve(owner, [], onRead).catch(() => undefined);
    const dir = source && normalFolder(source.path);
    const there = dir === undefined ? [] : await home.objects.inFolder(object, dir);
    return there.some((name) => keyOf(name) === keyOf(owner)) ? dir : undefined;
  }

  return {
    hasGivenUnknown: () => gaveUnknown,
    replacedSecrets: () => replaced,

    readerWith: (standIn: StandIn): Reader =>
      withOverlay(reader, {
        writerOf: (secret) => [...changing().values()].find((each) => writes(each.object, secret)),
        async outputsOf(owner) {
          const entry = changing().get(keyOf(owner));
          const outputs = entry && (await read(entry));
          gaveUnknown ||= Object.values(outputs ?? {}).some(({ unknown }) => unknown);
          return outputs ? withStandIn(outputs, standIn) : entry && 'unknown';
        },
      }),

    /** A runner gets only the outputs that its module or Terragrunt may read by itself. */
    async forRunner({ terragrunt }: JobInputs, module: ModuleFacts): Promise<PlannedDependency[]> {
      const remoteOutputs = module.callsRemote ? ['*'] : module.remoteOutputs;
      const found: PlannedDependency[] = [];
      for (const entry of terragrunt || remoteOutputs ? changing().values() : []) {
        const isVisible = entry.object.namespace === object.namespace;
        const dir = terragrunt && isVisible ? await folderOf(entry.object) : undefined;
        const outputs = await read(entry);
        found.push({
          name: nameFor(object, entry.object),
          dir,
          location: entry.location,
          server: entry.server,
          outputs: outputs && (dir === undefined ? readAmong(outputs, remoteOutputs ?? []) : outputs),
        });
      }
      return found;
    },
  };
}
