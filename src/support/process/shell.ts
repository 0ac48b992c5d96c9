/** One word for a POSIX shell, in which nothing is interpreted. */
export const shellWord = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
