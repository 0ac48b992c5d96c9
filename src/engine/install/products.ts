import type { VersionChoice } from '../../model/inputs/engine.ts';

/** Where each engine is published. `folder` is the folder of one version below `releases` or its mirror, and `index` lists the versions. */
export const products = {
  tofu: {
    title: 'OpenTofu',
    condaPackage: 'opentofu',
    releases: 'https://github.com/opentofu/opentofu/releases/download',
    index: 'https://get.opentofu.org/tofu/api.json',
    mirrorVariable: 'NIGARI_OPENTOFU_MIRROR',
    folder: (version: string) => `v${version}`,
  },
  terraform: {
    title: 'Terraform',
    condaPackage: 'terraform',
    releases: 'https://releases.hashicorp.com/terraform',
    index: 'https://releases.hashicorp.com/terraform/',
    mirrorVariable: 'NIGARI_TERRAFORM_MIRROR',
    folder: (version: string) => version,
  },
};

export interface Wanted {
  name: keyof typeof products;
  version: string;
  /** When false, a later patch release of the version's series will do too. */
  exact: boolean;
}

export interface Engine {
  name: 'tofu' | 'terraform';
  path: string;
  version: string;
}

export interface LocateOptions {
  env: NodeJS.ProcessEnv;
  cacheDir: string;
  onProgress?: (line: string) => void;
  /** An exact version such as `1.9.1`, which is installed if need be. */
  version?: string;
  /** What a version file asks for, if that is not one exact version. It wins over `version`. */
  choice?: VersionChoice;
}
