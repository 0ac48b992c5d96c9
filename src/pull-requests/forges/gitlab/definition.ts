import type { ForgeDefinition } from '../forge.ts';
import { readGitLabDelivery } from './delivery.ts';
import { openGitLab } from './gitlab.ts';

export const gitlab: ForgeDefinition = {
  hostPattern: /gitlab/,
  hasNestedGroups: true,
  open: openGitLab,
  readDelivery: readGitLabDelivery,
};
