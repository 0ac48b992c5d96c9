// `nigari replan --target --replace`. Its scope travels in the request's token, so it leaves nothing in the spec.
import * as z from 'zod';
import { structureIn } from '../../support/json.ts';
import { isResourceAddress } from '../address.ts';
import type { PartialScope } from '../records/plan.ts';

const prefix = 'partial-';

/** The request has to fit in an annotation, and in the ledger. */
export const partialLimits = { addresses: 100, length: 20_000 };

const scope = z.object({
  // The engine checks these, which may also name modules and data sources.
  targets: z.array(z.string().min(1)).max(partialLimits.addresses),
  replace: z.array(z.string().refine(isResourceAddress)).max(partialLimits.addresses),
});

export const partialToken = ({ targets, replace }: PartialScope, nonce: string): string =>
  prefix + JSON.stringify({ targets, replace, nonce });

export const isPartialToken = (token: string | undefined): token is string => Boolean(token?.startsWith(prefix));

/** Nothing, if the token is no such request or cannot be read. */
export function scopeIn(token: string | undefined): PartialScope | undefined {
  if (!isPartialToken(token) || token.length > partialLimits.length) return undefined;
  const { data } = scope.safeParse(structureIn(token.slice(prefix.length)));
  const sorted = (addresses: string[]) => [...new Set(addresses)].sort();
  if (!data?.targets.length && !data?.replace.length) return undefined;
  return { targets: sorted(data.targets), replace: sorted(data.replace) };
}
