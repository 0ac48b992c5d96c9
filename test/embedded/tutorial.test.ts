// Runs the commands of docs/tutorial.md, and compares what they print with what the page shows.
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { nigariBin, start } from '../support/cli.ts';
import { repoRoot } from '../support/tools.ts';
import { embeddedWorld } from '../support/worlds/embedded.ts';

interface Step {
  command: string;
  /** Absent for a `sh` block, which has to succeed and print nothing. */
  output?: string;
}

function stepsOf(page: string): Step[] {
  return [...page.matchAll(/^```(sh|console)\n(.*?)^```/gms)].flatMap(([, language, text]): Step[] =>
    language === 'sh'
      ? [{ command: text }]
      : [...text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command, output]) => ({ command, output })),
  );
}

/** Plan IDs, revisions and the resource's own ID. */
const idPattern = /plan-local-[0-9a-f]{16}|sha256:[0-9a-f]{64}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

/** Numbers IDs as they first appear, so that the page has to repeat an ID exactly where the real output does. */
const numberIds = (text: string, seen: string[]) =>
  text.replace(idPattern, (id) => `<ID ${seen.includes(id) ? seen.indexOf(id) : seen.push(id) - 1}>`);

/** Leaves out the engine's progress, and hides the user name, times, and the column widths that depend on those. */
const comparable = (text: string) =>
  text
    .replace(/^default\/hello \| .*\n/gm, '')
    .replace(/(?<=\(approved by )[^)]+/g, '<user>')
    .replace(/^(\d+) +[\dms. ]+ ago +(\w+ +\S+) +\S+ +[\dms. ]+? {2,}/gm, '$1  <time> ago  $2  <user>  <time>  ')
    .replace(/(?<=\S) {2,}/g, '  ');

test('the commands of the tutorial print what the page shows', async () => {
  const { dir, env, probes } = embeddedWorld();
  const cwd = join(dir, 'tutorial');
  mkdirSync(cwd);
  symlinkSync(nigariBin, join(probes.bin, 'nigari'));
  const steps = stepsOf(readFileSync(join(repoRoot, 'docs/tutorial.md'), 'utf8'));
  expect(steps.length).toBeGreaterThan(20);

  const pageIds: string[] = [];
  const realIds: string[] = [];
  let lastCode = 0;
  for (const { command, output } of steps) {
    // Like a reader, the test types the ID that its own run has printed.
    const typed = command.replace(idPattern, (id) => realIds[pageIds.indexOf(id)] ?? id);
    const script = output === undefined ? `set -e\n${typed}` : `(exit ${lastCode})\n${typed}`;
    const { code, stdout } = await start('bash', ['-c', `exec 2>&1\n${script}`], { cwd, env }).exited;
    lastCode = code;
    if (output === undefined) expect([code, stdout], command).toEqual([0, '']);
    else expect(numberIds(comparable(stdout), realIds), command).toBe(numberIds(comparable(output), pageIds));
  }
  expect(readdirSync(cwd)).toEqual([]);
});
