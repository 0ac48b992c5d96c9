// The results of `check` blocks, in a plan's JSON and in state.
import type { FailedCheck } from '../../model/status.ts';

export interface PlannedCheck {
  address: { kind?: string; to_display: string };
  instances?: { address: { to_display: string }; status: string; problems?: { message: string }[] }[];
}

export interface StoredCheck {
  object_kind?: string;
  objects?: { object_addr: string; status: string; failure_messages?: string[] }[] | null;
}

function failure(address: string, status: string, messages: string[] = []): FailedCheck[] {
  if (status !== 'fail' && status !== 'error') return [];
  const unexplained = status === 'fail' ? 'An assertion does not hold.' : 'It could not be evaluated.';
  return [{ address, message: messages.join(' ').trim() || unexplained }];
}

// Both lists also have preconditions, postconditions and validations. Those are errors, and fail the job.

export const failedInPlan = (checks: PlannedCheck[] = []): FailedCheck[] =>
  checks
    .flatMap(({ address, instances = [] }) => (address.kind === 'check' ? instances : []))
    .flatMap(({ address, status, problems }) =>
      failure(
        address.to_display,
        status,
        problems?.map(({ message }) => message),
      ),
    );

export const failedInState = (checks: StoredCheck[]): FailedCheck[] =>
  checks
    .flatMap(({ object_kind: kind, objects }) => (kind === 'check' ? (objects ?? []) : []))
    .flatMap(({ object_addr: address, status, failure_messages: messages }) => failure(address, status, messages));

/** Whether the readable plan warns of one. It shows only the first of several, so it cannot take the JSON's place. */
export const mentionsCheck = (text: string): boolean => /Check block assertion|, in check "/.test(text);
