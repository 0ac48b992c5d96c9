// What a command asks the controller to do with an object's state. It travels as JSON.

import * as z from 'zod';
import { structureIn } from '../../support/json.ts';
import { isResourceAddress } from '../address.ts';
import { namespaceName, objectName } from './common.ts';

const command = z.discriminatedUnion('type', [
  z.object({ type: z.literal('import'), to: z.string().refine(isResourceAddress), id: z.string().min(1).max(4000) }),
  z.object({ type: z.literal('forget'), addresses: z.union([z.array(z.string()), z.literal('all')]) }),
  /** With `shown`, it is refused unless that is still the ID of what it would settle. */
  z.object({ type: z.literal('accept'), shown: z.string().optional() }),
  z.object({ type: z.literal('list') }),
  z.object({ type: z.literal('migrate') }),
  z.object({ type: z.literal('rename'), from: z.object({ namespace: namespaceName, name: objectName }) }),
  z.object({ type: z.literal('restore'), snapshot: z.number().optional(), force: z.boolean().optional() }),
]);

export type StateCommand = z.infer<typeof command>;

/** A command that takes a runner. The others only change the ledger. */
export type RunnerCommand = Extract<StateCommand, { type: 'list' | 'migrate' | 'rename' | 'restore' }>;

const author = z.object({ by: z.string().max(300).optional(), at: z.int().min(0).max(8e15).optional() });

/** Who says that they have given a command, and when. Earlier releases said neither. */
export const authorOf = (text: string): z.infer<typeof author> => author.safeParse(structureIn(text)).data ?? {};

export const parseStateCommand = (text: string): StateCommand | undefined => command.safeParse(structureIn(text)).data;
