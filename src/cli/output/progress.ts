import { formatDuration } from '../../support/time.ts';
import { note, printable } from './print.ts';

/** Progress on stderr: a live line for each task on a terminal, and every line in turn elsewhere. */
export interface Progress {
  start(task: string): void;
  step(task: string, line: string): void;
  end(task: string): void;
  /** Prints something that stays. */
  above(print: () => void): void;
}

export async function createProgress(label: (task: string, line: string) => string): Promise<Progress> {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') {
    return { start() {}, end() {}, step: (task, line) => note(label(task, line)), above: (print) => print() };
  }
  const { createLogUpdate } = await import('log-update');
  const live = createLogUpdate(process.stderr, { showCursor: true });
  const tasks = new Map<string, { since: number; line: string }>();

  function draw(): void {
    const spinner = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'[Math.floor(Date.now() / 100) % 10];
    const lines = [...tasks].map(([task, { since, line }]) =>
      printable(`${spinner} ${task} ${formatDuration(Date.now() - since)} ${line}`).slice(
        0,
        (process.stderr.columns || 80) - 1,
      ),
    );
    if (lines.length) live(lines.join('\n'));
    else live.clear();
  }

  setInterval(draw, 100).unref();
  return {
    start(task) {
      tasks.set(task, { since: Date.now(), line: '' });
    },
    step(task, line) {
      const running = tasks.get(task);
      if (running) running.line = line;
    },
    end(task) {
      tasks.delete(task);
      draw();
    },
    above(print) {
      live.clear();
      print();
    },
  };
}
