// Commands about state and lost resources. Each is answered once, in the ledger.

import type { Ledger } from '../../model/records/ledger.ts';
import { parseStateCommand, type RunnerCommand, type StateCommand } from '../../model/schema/state-command.ts';
import { sha256 } from '../../support/hash.ts';
import { canonicalJson } from '../../support/json.ts';
import { listSome } from '../describe.ts';
import type { Facts } from '../facts.ts';
import { givenCommand, withReply } from '../history/commands.ts';
import { toPlanAgain } from '../situation.ts';
import { leftSharedState } from '../state/state-check.ts';
import { withRescueSettled } from './state-report.ts';

export interface OpenCommand {
  token: string;
  /** Absent if it cannot be read. */
  command?: StateCommand;
}

export function openCommand({ object, ledger }: Pick<Facts, 'object' | 'ledger'>): OpenCommand | undefined {
  const text = object.requests.order;
  const token = text && sha256(text);
  return token && token !== ledger.reply?.token ? { token, command: parseStateCommand(text) } : undefined;
}

export const takesRunner = (command: StateCommand | undefined): command is RunnerCommand =>
  command !== undefined && ['list', 'migrate', 'rename', 'restore'].includes(command.type);

const importLimit = 200;

/** If `ledger` is absent, the command was refused. */
type CommandResult = { message: string; ledger?: Ledger };

/** The ledger with the command carried out, or turned down. */
export function withCommand(facts: Facts, { token, command }: OpenCommand): Ledger {
  const { message, ledger } = runCommand(facts, command);
  const reply = { token, done: Boolean(ledger), message };
  return withReply(ledger ? toPlanAgain(ledger) : facts.ledger, reply, givenCommand(facts.object));
}

function runCommand({ ledger, inputs }: Facts, command: StateCommand | undefined): CommandResult {
  switch (command?.type) {
    case undefined:
      return { message: 'The controller cannot read the request. It may be older than this command.' };
    case 'import': {
      const { to, id } = command;
      const imports = [...(ledger.imports ?? []).filter((other) => other.to !== to), { to, id }];
      if (imports.length > importLimit) return { message: `More than ${importLimit} imports wait. Use spec.imports.` };
      return { ledger: { ...ledger, imports }, message: `The next plan imports ${to}.` };
    }
    case 'forget':
      return forget(ledger, command.addresses);
    case 'accept':
      return accept(ledger, command.shown);
    default:
      if (inputs.state === 'failed') return { message: inputs.message };
      return { message: leftSharedState(ledger)?.message ?? 'Its inputs are not ready.' };
  }
}

function forget(ledger: Ledger, which: string[] | 'all'): CommandResult {
  const { doubt, imports = [] } = ledger;
  const lost = doubt?.lost ?? [];
  const addresses = which === 'all' ? lost : [...new Set(which)];
  const unknown = addresses.filter((address) => !lost.includes(address) && !imports.some(({ to }) => to === address));
  if (unknown.length || !addresses.length) {
    const known = doubt?.count ? `Reported as lost: ${listSome(lost, 10, doubt.count)}.` : 'No resource is lost.';
    return { message: unknown.length ? `${listSome(unknown, 5)} is not reported as lost. ${known}` : known };
  }

  const left = lost.filter((address) => !addresses.includes(address));
  const count = which === 'all' ? 0 : (doubt?.count ?? 0) - (lost.length - left.length);
  const forgotten = [...(doubt?.forgotten ?? []), ...addresses];
  const stillWanted = imports.filter(({ to }) => !addresses.includes(to));
  return {
    ledger: {
      ...ledger,
      doubt: doubt && which !== 'all' ? { ...doubt, forgotten, lost: left, count } : undefined,
      imports: stillWanted.length ? stillWanted : undefined,
    },
    message: `Forgot ${listSome(addresses, 10, which === 'all' ? doubt?.count : undefined)}. ${count ? `Still lost: ${listSome(left, 10, count)}.` : 'Work goes on.'}`,
  };
}

/** Names what `accept` would settle, so that a confirmation can be tied to what a person has seen. */
export const mismatchId = ({ rescued, strayed }: Ledger): string =>
  sha256(canonicalJson([rescued?.hash, strayed?.seen])).slice(0, 16);

export const notAsShown = 'Its state is no longer as it was shown. Read it again.';

function accept(ledger: Ledger, shown: string | undefined): CommandResult {
  if (shown !== undefined && shown !== mismatchId(ledger)) return { message: notAsShown };
  const { rescued, strayed } = ledger;
  if (rescued) {
    const message = 'The state that was not saved is given up, and stays among the snapshots.';
    return { ledger: withRescueSettled(ledger, rescued.hash), message };
  }
  if (!strayed) return { message: 'Its state has not been found to have changed, so there is nothing to accept.' };
  const message = 'Work goes on with the state that the backend holds now.';
  return { ledger: { ...ledger, state: strayed.seen, strayed: undefined }, message };
}
