/** A fault that the user can act on. Its message is shown as it is, so it must hold no secret. */
export class UserError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof Error && 'code' in error && codes.includes(String(error.code));

const diskFaults: [RegExp, string][] = [
  [/\b(ENOSPC|EDQUOT|SQLITE_FULL)\b|database or disk is full/, 'its disk is full. Make room there'],
  [/\b(EROFS|SQLITE_READONLY\w*)\b|readonly database/, 'it is read-only. Make it writable'],
  [
    /\bSQLITE_(IOERR|CANTOPEN)|disk I\/O error|unable to open database|Unable to open connection/,
    'its disk may be full or read-only. Check that',
  ],
];

/** A failed write seldom says where it was going. Any other error is returned as it is. */
export function namingFolder(error: unknown, folder: string): unknown {
  if (!(error instanceof Error) || error instanceof UserError) return error;
  const text = `${'code' in error ? error.code : ''} ${error.message}`;
  const fault = diskFaults.find(([pattern]) => pattern.test(text))?.[1];
  return fault ? new UserError(`Cannot write to ${folder}: ${fault}. (${error.message})`) : error;
}
