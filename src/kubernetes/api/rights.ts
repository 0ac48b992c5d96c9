import { messageOf } from '../../support/errors.ts';
import { isStatus } from './api.ts';

/** A quota, a policy and a terminating namespace answer with 403 too. */
export const lacksRight = (error: unknown): boolean =>
  isStatus(error, 403) && /cannot \w+ resource/.test(messageOf(error));

export const withAdvice = (error: unknown): string =>
  `${messageOf(error)}\nThe controller needs this right. Upgrade the chart, run nigari install again, or give your own role the rules in the chart's files/rules.yaml.`;

/** Why the API server has refused a call, with advice if a right is missing. */
export const refusalCause = (error: unknown): string => (lacksRight(error) ? withAdvice(error) : messageOf(error));
