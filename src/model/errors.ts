import type { Reason } from './status.ts';

/** A fault that the user can act on. Its message is shown as it is, so it must hold no secret. */
export class UserError extends Error {}

/** A fault that ends up in an object's status under the given reason. */
export class Failure extends UserError {
  constructor(
    readonly reason: Reason,
    message: string,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof Error && 'code' in error && codes.includes(String(error.code));
