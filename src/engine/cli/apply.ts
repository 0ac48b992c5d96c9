import type { ApplyWatch } from '../driver.ts';
import { type Diagnostic, engineError } from '../formats/diagnostics.ts';
import { errorIn, parseEvent } from '../formats/journal.ts';
import { quiet, type Tuning, tuningArgs } from './commands.ts';
import { type EngineSession, runEngine } from './process.ts';

/** Applies a saved plan. */
export async function apply(
  session: EngineSession,
  { file, variableArgs = [], ...tuning }: Tuning & { file: string; variableArgs?: string[] },
  { onLine, onChange, journal }: ApplyWatch,
): Promise<void> {
  const errors: Diagnostic[] = [];
  function read(line: string): void {
    // A line that is not an event is dropped: when it cannot save state, the engine prints all of it.
    const event = parseEvent(line);
    const { '@message': message, type = '' } = event ?? {};
    const error = errorIn(event);
    if (type === 'apply_start') onChange();
    if (error) errors.push(error);
    else if (message && !['version', 'planned_change', 'outputs'].includes(type)) onLine(message);
  }
  const exit = await runEngine(
    session,
    ['apply', ...quiet, '-json', ...tuningArgs(tuning), ...variableArgs, file],
    read,
    journal,
  );
  if (exit.code !== 0) throw engineError('apply', exit, errors);
}
