import { UserError } from '../../support/errors.ts';
import { sha256 } from '../../support/hash.ts';
import { limitedSend } from './client/rate-limit.ts';
import type { Forge, ForgeSettings } from './forge.ts';
import { openGitea } from './gitea/gitea.ts';
import { openGitHub } from './github/github.ts';
import { openGitLab } from './gitlab/gitlab.ts';

export { readDelivery } from './delivery.ts';

const adapters = { github: openGitHub, gitlab: openGitLab, gitea: openGitea };

/** Checks the settings. Nothing is sent until the forge is used. */
export function openForge(settings: ForgeSettings): Forge {
  const url = URL.canParse(settings.apiUrl) ? new URL(settings.apiUrl) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
    throw new UserError('apiUrl must be an HTTP or HTTPS URL without credentials or a query.');
  }
  const identity = JSON.stringify([url.origin, Object.entries(settings.secret).sort()]);
  const send = limitedSend(sha256(identity));
  return adapters[settings.provider](settings, url.origin + url.pathname.replace(/\/+$/, ''), send);
}
