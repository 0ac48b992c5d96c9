import { CommanderError } from 'commander';
import { hasCode, messageOf, UserError } from '../model/errors.ts';
import { note, printJson } from './output.ts';
import { createProgram } from './program.ts';

// A reader that has seen enough, such as `head`, must not stop the work.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!hasCode(error, 'EPIPE')) throw error;
  });
}

const program = createProgram();
program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode;
  else {
    process.exitCode = 1;
    const expected = error instanceof UserError || (error instanceof Error && 'code' in error);
    note(`error: ${!expected && error instanceof Error ? error.stack : messageOf(error)}`);
  }
  if (process.exitCode && program.opts().output === 'json') printJson({ error: messageOf(error) });
});
