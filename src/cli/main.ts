import { CommanderError } from 'commander';
import { hasCode, messageOf, UserError } from '../support/errors.ts';
import { note, printJson } from './output/print.ts';
import { createProgram } from './program.ts';

// A reader that has seen enough, such as `head`, must not stop the work. Nor must a log on a full disk.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!hasCode(error, 'EPIPE') && !(stream === process.stderr && hasCode(error, 'ENOSPC', 'EDQUOT'))) throw error;
  });
}

/** The program's own `--version` takes no value, and would swallow that of `install` or `version` unless it is joined. */
function joinVersionValue(words: string[]): string[] {
  const at = words.indexOf('--version');
  const value = words[at + 1];
  const ofCommand = at > 0 && words.slice(0, at).some((word) => word === 'install' || word === 'version');
  return ofCommand && value && !words.slice(0, at).includes('--')
    ? words.toSpliced(at, 2, `--version=${value}`)
    : words;
}

const program = createProgram();
program.parseAsync(joinVersionValue(process.argv)).catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode;
  else {
    process.exitCode = 1;
    const expected = error instanceof UserError || (error instanceof Error && 'code' in error);
    note(`error: ${!expected && error instanceof Error ? error.stack : messageOf(error)}`);
  }
  if (process.exitCode && program.opts().output === 'json') printJson({ error: messageOf(error) });
  // A watcher that was opened before the failure must not keep a process alive that does nothing.
  setTimeout(() => process.stdout.write('', () => process.exit()), 1000).unref();
});
