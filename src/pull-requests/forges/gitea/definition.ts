import { readGitHubFormat } from '../delivery.ts';
import type { ForgeDefinition } from '../forge.ts';
import { openGitea } from './gitea.ts';

/** Gitea, and Forgejo, which has the same API and its own names for the headers. */
export const gitea: ForgeDefinition = {
  hostPattern: /gitea|forgejo|^codeberg\.org$/,
  hasNestedGroups: false,
  open: openGitea,
  readDelivery(headers, body) {
    const event = headers.get('x-forgejo-event') ?? headers.get('x-gitea-event');
    return readGitHubFormat(event, headers, body, ['x-gitea-signature', 'x-forgejo-signature']);
  },
};
