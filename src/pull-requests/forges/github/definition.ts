import { readGitHubFormat } from '../delivery.ts';
import type { ForgeDefinition } from '../forge.ts';
import { openGitHub } from './github.ts';

export const github: ForgeDefinition = {
  hostPattern: /github|\.ghe\.com$/,
  hostedService: { gitHosts: /^(ssh\.|www\.)?github\.com$/, apiUrl: 'https://api.github.com' },
  hasNestedGroups: false,
  open: openGitHub,
  readDelivery: (headers, body) => readGitHubFormat(headers.get('x-github-event'), headers, body),
};
