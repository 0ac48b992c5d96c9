// Where state is kept, and what is done to it.
import * as z from 'zod';
import { duration, flag, stringMap, text } from '../common.ts';
import { dataKind, dataName, optionalRef } from './references.ts';

export const state = {
  backendConfig: z
    .strictObject({
      disable: flag("Write no backend: the module's own is used."),
      secretSuffix: text("The suffix of the kubernetes backend's Secret. Default: the object's name."),
      inClusterConfig: flag("Reach the API server with the pod's service account."),
      customConfiguration: text('HCL for the inside of a `terraform { }` block.'),
      localFile: z
        .string()
        .min(1)
        .describe(
          "Without a sourceRef: keep state in this file, relative to the module's folder, as the bare engine does.",
        )
        .optional(),
      configPath: text('A kubeconfig file for the kubernetes backend.'),
      labels: stringMap('Labels of the state Secret.'),
    })
    .describe('Where state is kept.')
    .optional(),
  backendConfigsFrom: z
    .array(
      z.strictObject({
        kind: dataKind,
        name: dataName,
        keys: z.array(z.string()).describe('The keys to use. Default: all keys.').optional(),
        optional: optionalRef,
      }),
    )
    .describe('Secrets and ConfigMaps whose keys become settings of the backend.')
    .optional(),
  cloud: z
    .strictObject({
      organization: z.string().describe('The organization that owns the workspaces.'),
      workspaces: z
        .strictObject({
          name: text('One workspace, by name.'),
          tags: z.array(z.string()).describe('The workspaces that have these tags.').optional(),
        })
        .describe('The remote workspaces to use.'),
      hostname: text("The service's host name."),
      token: text('An API token. Whoever may read the object can read it, so prefer `cliConfigSecretRef`.'),
    })
    .describe('Writes a `cloud` block in place of a backend.')
    .optional(),
  tfstate: z
    .strictObject({
      forceUnlock: z
        .enum(['yes', 'no', 'auto'])
        .describe(
          '`yes` breaks the lock named by `lockIdentifier`, and `auto` any lock that is in the way. Default: no.',
        )
        .optional(),
      lockIdentifier: text('The ID of the lock to break, as in `status.lock.pending`.'),
      lockTimeout: duration('How long to wait for the state lock. Default: 0s.'),
    })
    .describe('What to do when the state is locked.')
    .optional(),
  imports: z
    .array(
      z.strictObject({
        to: text('The address of the resource.'),
        address: text('Another name for `to`.'),
        id: z.string().min(1).describe("The provider's ID of the thing that exists."),
      }),
    )
    .describe('Existing things to bring into state, through an ordinary plan. One that state holds is passed over.')
    .optional(),
  enterprise: z.unknown().describe('Accepted and unused.').optional(),
};
