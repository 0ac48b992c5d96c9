// The outputs that a plan will give, and how they reach the preview of a dependant.

/** It has the shape of its value, with `true` where that is not known until the apply. */
export type UnknownMask = boolean | UnknownMask[] | { [key: string]: UnknownMask };

/** `value` is JSON text, with `null` for each unknown part. */
export interface PartlyKnown {
  value: string;
  /** Absent if all of it is known. */
  unknown?: UnknownMask;
}

/** `type` is JSON text. The engine gives none for a value with unknown parts, which then has `"dynamic"`. */
export interface PlannedOutput extends PartlyKnown {
  type: string;
  sensitive: boolean;
}

/** All outputs after the apply, also those that do not change. */
export type PlannedOutputs = Record<string, PlannedOutput>;

/** The content of a `planned` blob. This is a stored format. */
export interface PlannedBlob {
  outputs: PlannedOutputs;
  /** The sensitive values that they replace. A dependant's state has them, and a new data folder does not know them. */
  replaced: string[];
}

/** An object that the previewed one depends on, directly or not, and whose outputs are about to change. */
export interface PlannedDependency {
  /** `namespace/name`. */
  name: string;
  /** Its folder, if it has the same source. */
  dir?: string;
  /** Where its state is, as in `SeenState`. Absent if no job has seen that state. */
  location?: string;
  server?: string;
  /** Absent if it could not be previewed itself, so that any output may change. */
  outputs?: PlannedOutputs;
}

/** What a preview reads in place of the dependencies' current outputs. */
export interface PlannedInputs {
  /** The root variables that have unknown parts. The job's own variables and environment have stand-ins there. */
  variables: Record<string, PartlyKnown>;
  dependencies: PlannedDependency[];
  /** The root of a local source, in which a relative path to a state file may end. */
  origin?: string;
}

/** The preview cannot be made until a dependency is applied. The message says why. */
export class Deferred extends Error {}
