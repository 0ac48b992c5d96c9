/** A hook that has failed, and what follows from that. This is a stored format. */
export interface HookFailure {
  name: string;
  action: 'deny' | 'hold' | 'warn';
  message: string;
}
