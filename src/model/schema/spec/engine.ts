// Which engine runs, and how.

import * as z from 'zod';
import { flag } from '../common.ts';
import { hooks } from '../hooks.ts';
import { nameOf, otherNamespace } from './references.ts';

export const engine = {
  engine: z
    .enum(['tofu', 'opentofu', 'terraform'])
    .describe('The engine to run. Default: that of a version file, or else OpenTofu.')
    .optional(),
  engineVersion: z
    .string()
    .regex(/^v?\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?$/, 'must be a full version such as 1.9.1')
    .describe(
      'The version of the engine, installed on demand. It wins over a `.opentofu-version` or `.terraform-version` file.',
    )
    .optional(),
  terragrunt: flag('Run the folder through Terragrunt. Default: true if it holds `terragrunt.hcl`.'),
  hooks,
  workspace: z
    .string()
    .regex(
      /^([A-Za-z0-9_][A-Za-z0-9._-]*)?$/,
      'must be letters, digits, "_", "-" and ".", and not start with "-" or "."',
    )
    .describe('The workspace, made if it does not exist. Default: default.')
    .optional(),
  targets: z.array(z.string()).describe('Limit plans to these addresses.').optional(),
  parallelism: z.int().min(0).describe("The engine's number of concurrent operations.").optional(),
  plan: z
    .strictObject({ lock: flag('Lock state while planning. Default: true.') })
    .describe('Settings for plans.')
    .optional(),
  upgradeOnInit: flag(
    'Resolve modules and providers that are not pinned again, at most hourly and on replan, past a committed lock file too, with a warning. Default: true.',
  ),
  cliConfigSecretRef: z
    .strictObject({ name: nameOf('Secret').optional(), namespace: otherNamespace })
    .describe(
      "A Secret with the engine's CLI configuration. It has one key, which ends in `.tfrc`. No other Secret can be read from another namespace.",
    )
    .optional(),
};
