// Pauses a job so that a person can work in its folder.

import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { enginePathOf } from '../../engine/cli/init/data-folder.ts';
import { isCode } from '../../model/inputs/module.ts';
import { type BreakGlassSession, breakGlassLine } from '../../model/job.ts';
import type { RunnerHost } from '../host.ts';
import { workdirOf, writtenSince } from '../workspace/workdir.ts';

const longestSessionMs = 3_600_000;

export async function waitForBreakGlass(host: RunnerHost, folder: string, signal: AbortSignal): Promise<void> {
  const marker = join(host.privateDir, 'break-glass');
  writeFileSync(marker, '');
  const [startedAt, deadline] = [statSync(marker).ctimeMs, Date.now() + longestSessionMs];
  const place: BreakGlassSession = { host: hostname(), pod: Boolean(host.isPod), folder, marker };
  host.log(breakGlassLine + JSON.stringify(place));
  try {
    while (existsSync(marker) && Date.now() < deadline) await setTimeout(100, undefined, { signal });
  } finally {
    rmSync(marker, { force: true });
    // Code that was written by hand is not part of what the plan's ID stands for.
    for (const path of writtenSince(workdirOf(host), startedAt).filter(isCode)) {
      if (!enginePathOf(path)) rmSync(join(host.workDir, path));
    }
  }
}
