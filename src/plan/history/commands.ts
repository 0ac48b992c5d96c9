// Keeps who gave the last state commands, and what came of each.

import type { Terraform } from '../../model/objects.ts';
import type { GivenCommand } from '../../model/records/attribution.ts';
import type { CommandReply, Ledger } from '../../model/records/ledger.ts';
import { authorOf, parseStateCommand } from '../../model/schema/state-command.ts';

/** They are part of the ledger, which has to fit in one Kubernetes object. */
const limits = { count: 20, length: 500 };

/** The object's newest command, unless it only reads. */
export function givenCommand({ requests: { order = '' } }: Terraform): GivenCommand | undefined {
  const type = parseStateCommand(order)?.type;
  return type && type !== 'list' ? { type, ...authorOf(order) } : undefined;
}

export function withReply(ledger: Ledger, reply: CommandReply, given: GivenCommand | undefined): Ledger {
  if (!given) return { ...ledger, reply };
  const entry = { ...given, done: reply.done, message: reply.message.slice(0, limits.length) };
  return { ...ledger, reply, commands: [entry, ...(ledger.commands ?? [])].slice(0, limits.count) };
}
