/** The part of a source that a module reads. Paths are relative to the source's root, which is `''`. */
export interface Footprint {
  /** Folders read with all that is below them: the module's own, the local modules it calls, symlink targets. */
  folders: string[];
  /** Files that the code names, and symlinks passed on the way to anything. They need not exist. */
  files: string[];
  /** Why the files read cannot be proved, with file and line. When set, the whole source counts. */
  unproved?: string;
}

/** How a root variable is declared: it decides whether text from a Secret or ConfigMap is decoded. */
export type VariableType = 'untyped' | 'any' | 'primitive' | 'collection';

/** What can be learnt from a root module's code without running the engine. */
export interface ModuleFacts {
  /** The module's folder, with symlinks resolved. */
  dir: string;
  footprint: Footprint;
  /** For a Terragrunt unit: the footprint and the files of its dependencies, which a runner needs too. */
  needs?: Footprint;
  /** The files of its code, and the variable files, that nigari's parser rejects. */
  unparsable?: string[];
  /** The type of the module's own `backend` block, or `cloud`. */
  backend?: string;
  /** It calls a remote module, or is one. What that code reads is not known here. */
  callsRemote?: boolean;
  /** It may reach files outside its footprint, for example from a provisioner. */
  roams?: boolean;
  variables: Record<string, VariableType>;
  /** The root variables whose values the engine keeps out of plans and state. */
  ephemeral?: string[];
  /** The outputs that its code makes sensitive for certain. */
  sensitiveOutputs?: string[];
  /** The outputs that it reads through `terraform_remote_state`, or `*`. Absent if it has no such data source. */
  remoteOutputs?: string[];
  /** A hash that changes whenever `init` has to run again. */
  initKey: string;
}

export const isCode = (path: string) => /\.(tf|tofu|tfvars)(\.json)?$/.test(path);

export const isState = (path: string) => /\.tfstate(\.|$)/.test(path);
