// Keeps what is needed to tell why an object stood still, before the operator's reconcile changes it.
import { appendFileSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readyOf, type Status } from '../src/model/status.ts';
import type { Rig } from './rig.ts';
import { lanes } from './schedule.ts';

const fileName = 'stuck.log';

export async function keepEvidence({ journal, nigari, processes }: Rig, status: Status): Promise<void> {
  const evidence = join(dirname(journal.file), fileName);
  const reason = `${readyOf(status)?.reason}`;
  const sections = [
    `${new Date().toISOString()} stuck at ${reason}`,
    JSON.stringify(status, null, 2),
    ...processes().map(({ pid, parent, argv }) => `process ${pid}, child of ${parent}: ${argv.join(' ')}`),
  ];
  for (const command of ['explain', 'history', 'logs'])
    sections.push(`$ nigari ${command} app`, (await nigari.run(command, 'app')).all);
  appendFileSync(evidence, `${sections.join('\n')}\n\n`);
  journal.stuck.push({ reason, evidence });
}

export const anyStuck = (scratch: string): boolean =>
  lanes.some(({ name }) => existsSync(join(scratch, name, fileName)));
