export interface GitRef {
  branch?: string;
  tag?: string;
  semver?: string;
  name?: string;
  commit?: string;
}

export interface GitSource {
  url: string;
  ref?: GitRef;
  ignore?: string;
  recurseSubmodules?: boolean;
  timeoutMs: number;
  secret?: Record<string, Buffer>;
  /**
   * False on a cluster: refuses file URLs (submodules too) and uses none of the machine's own git config, credential
   * helpers, ssh keys or agent.
   */
  trustHost: boolean;
}
