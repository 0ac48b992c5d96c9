import type { Include } from '../include/files.ts';

export interface GitRef {
  branch?: string;
  tag?: string;
  semver?: string;
  name?: string;
  commit?: string;
}

export interface GitVerification {
  mode?: 'HEAD' | 'head' | 'Tag' | 'TagAndHEAD';
  /** The entries of the Secret with the trusted keys. */
  keys: Record<string, Buffer>;
}

export interface GitSource {
  url: string;
  ref?: GitRef;
  ignore?: string;
  recurseSubmodules?: boolean;
  sparseCheckout?: string[];
  include?: Include[];
  verify?: GitVerification;
  proxy?: URL;
  timeoutMs: number;
  secret?: Record<string, Buffer>;
  /**
   * False on a cluster: refuses file URLs (submodules too) and uses none of the machine's own git config, credential
   * helpers, ssh keys or agent.
   */
  trustHost: boolean;
}
