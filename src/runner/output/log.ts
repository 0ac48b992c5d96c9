/** Collects a job's log into batches, and keeps it under a size limit. */
export function createLog(limit: number, flushMs: number, write: (text: string) => void) {
  let waiting = '';
  let size = 0;
  /** The end of an overlong log matters most: errors and the summary are there. */
  const tail: string[] = [];
  let omitted = 0;
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    const text = waiting;
    waiting = '';
    if (text) write(text);
  }

  return {
    add(line: string): void {
      const text = `${line.slice(0, 10_000)}\n`;
      size += text.length;
      if (size <= limit) {
        waiting += text;
        timer ??= setTimeout(flush, flushMs);
      } else if (tail.push(text) > 20) {
        tail.shift();
        omitted += 1;
      }
    },
    /** Returns what has not been written yet. */
    end(): string {
      clearTimeout(timer);
      return waiting + (omitted ? `(${omitted} lines left out)\n` : '') + tail.join('');
    },
  };
}
