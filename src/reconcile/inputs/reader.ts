import type { Outputs } from '../../model/job.ts';
import type { Terraform } from '../../model/objects.ts';
import { keyOf } from '../../model/objects.ts';
import { Failure } from '../../model/problem.ts';
import { fromPrivateBlob } from '../../model/records/blobs.ts';
import { withMarks } from '../../plan/ledger/hidden-outputs.ts';
import type { ModuleFileFinder } from '../files/module-files.ts';
import type { Home } from '../ports.ts';

export interface Reader {
  home: Home;
  finder: ModuleFileFinder;
  /** Told of each object before it is read, so that a change to it leads to another look. */
  onRead(id: string): void;
  /** For a preview: the outputs that an object will have, if not those on record. */
  planned?(owner: Terraform): Promise<Outputs | 'unknown' | undefined>;
}

export async function recordedOutputs({ records }: Home, owner: Terraform): Promise<Outputs | undefined> {
  if (owner.elsewhere) return undefined;
  const { ledger } = await records.load(owner);
  const stored = ledger.outputs && (await records.readBlob(owner, ledger.outputs.blob));
  return stored && withMarks(fromPrivateBlob(stored), ledger);
}

export const outputsOf = async (reader: Reader, owner: Terraform): Promise<Outputs | 'unknown' | undefined> =>
  (await reader.planned?.(owner)) ?? recordedOutputs(reader.home, owner);

export const outputsUnknown = (owner: Terraform): Failure =>
  new Failure('DependencyNotReady', `It reads the outputs of ${keyOf(owner)}, which cannot be known yet.`);
