import * as z from 'zod';
import { flag, text } from '../common.ts';
import { nameOf } from './references.ts';

export const pullRequests = {
  branchPlanner: z
    .strictObject({
      enabled: flag('Plan its pull requests. Default: if the `branch-planner` ConfigMap lists the object.'),
      provider: z
        .enum(['github', 'gitlab', 'gitea', 'bitbucket', 'bitbucketserver', 'azure'])
        .describe(
          "The forge. `gitea` is also Forgejo, `bitbucket` is Bitbucket Cloud, and `bitbucketserver` is Data Center. Default: told from the source's URL.",
        )
        .optional(),
      apiUrl: text("The forge's API. Default: on the host of the source's URL."),
      secretRef: z
        .strictObject({ name: nameOf('Secret') })
        .describe("A Secret with the forge's `token`, or the keys of an App or an OAuth client, and a `webhookSecret`.")
        .optional(),
      trustedAuthors: z
        .array(z.string().regex(/^[^\s*]([^*]*[^\s*])?$/, 'must be the login of one account, such as renovate[bot]'))
        .describe('Logins whose pull requests are planned although they have no write access. Never those from a fork.')
        .optional(),
      enablePathScope: flag('Preview only the pull requests that change files under `path`.'),
    })
    .describe('Plans on pull requests.')
    .optional(),
};
