// What a runner is told of a Terragrunt unit.

export const unitFiles = ['terragrunt.hcl', 'terragrunt.hcl.json'];
export const stackFile = 'terragrunt.stack.hcl';
export const cacheFolder = '.terragrunt-cache';
export const stackFolder = '.terragrunt-stack';

/** The name of the verdict on a plan that used `mock_outputs`. */
export const mockVerdict = 'mock_outputs';

/** The outputs of a dependency, as the object that manages it last recorded them. */
export interface RecordedOutputs {
  /** The dependency's folder in the source. */
  dir: string;
  /** In the format of `output -json`. */
  json: string;
  /** The object's spec chooses its backend or workspace, so Terragrunt would not find its state. */
  elsewhere?: boolean;
}

/** A `dependency` block in a file that the unit reads with `read_terragrunt_config`. */
export interface MockedDependency {
  name: string;
  dir: string;
  /** The keys of its `mock_outputs`. */
  mocks: Record<string, unknown>;
  /** How they are merged with real outputs. */
  strategy: string;
}

export interface UnitInputs {
  /** The folder of the stack file that generates the unit. */
  stack?: string;
  /** The folder of its module, if that is in the source. The engine's errors name files in it. */
  module?: string;
  /** The root of a local source. State that the unit keeps inside the source is kept there. */
  origin?: string;
  recorded: RecordedOutputs[];
  /** False if it is certain that the unit has no `mock_outputs`. */
  mayMock: boolean;
  /** The outputs that it reads of each dependency, or `*`. Absent if a part of its configuration is not known. */
  reads?: Record<string, string[]>;
  unrendered?: MockedDependency[];
  /** Paths in the source that it decrypts with `sops_decrypt_file`. */
  encrypted?: string[];
  /** How those of its paths end that are computed. */
  encryptedEndings?: string[];
}
