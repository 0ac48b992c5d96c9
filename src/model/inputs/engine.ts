// Which engine runs an object.

export type EngineName = 'tofu' | 'terraform';

export const engineTitles = { tofu: 'OpenTofu', terraform: 'Terraform' };

/** The host that each engine gives a provider whose source names none. */
export const registries = { tofu: 'registry.opentofu.org', terraform: 'registry.terraform.io' };

/** What tofu-controller v0.16.5 ships. */
export const upstreamOpenTofu = '1.12.1';

/** A version file's request for one of several versions. */
export interface VersionChoice {
  /** The file and what it says, for messages. */
  origin: string;
  pick: 'newest' | 'oldest';
  /** A regular expression. */
  pattern?: string;
  /** As in `required_version`. */
  constraint?: string;
}

export interface EngineRef {
  name: EngineName;
  /** Changes when the engine does. */
  version: string;
  /** The binary, where the controller can see it. */
  path?: string;
  /** The version that the runner has to find or install, where the controller cannot. */
  install?: string;
  /** The same for one of several versions. */
  choice?: VersionChoice;
  /** The runner takes either engine that it has, as tofu-controller's does. */
  either?: boolean;
}

export interface WantedEngine {
  name?: EngineName;
  version?: string;
  choice?: VersionChoice;
  /** The object was tofu-controller's. */
  migrated?: boolean;
}

/** The engine that an object's state belongs to, as far as that is known. It is stored in the ledger. */
export interface KnownEngine {
  name?: EngineName;
  version?: string;
  /** The lineage and serial of the stored state that this was read from. */
  readAt?: string;
  /** The object was tofu-controller's. */
  migrated?: boolean;
}

/** The engine that a home would run for an object, and what the home adds to the object's inputs. */
export interface EngineSetting {
  engine: EngineRef;
  env: Record<string, string>;
  /** Variables that a job would get, and whose values this process does not have. */
  unknownEnv?: string[];
  backendSettings?: Record<string, string>;
  warnings?: string[];
}
