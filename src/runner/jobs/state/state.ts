// Runs the state commands that need an engine.

import type { StateJob } from '../../../model/job.ts';
import type { BlobRef } from '../../../model/records/blobs.ts';
import { saveAddresses } from '../../output/outputs.ts';
import type { EngineServices } from '../../services.ts';
import type { JobValue } from '../../steps.ts';
import { followRename, migrate } from './migrate.ts';
import { openState } from './open.ts';
import { restore } from './restore.ts';

export async function runStateJob(services: EngineServices<StateJob>): Promise<JobValue> {
  return { outcome: { type: 'obeyed', ...(await runCommand(services)) } };
}

async function runCommand(services: EngineServices<StateJob>): Promise<{ message: string; listing?: BlobRef }> {
  const { order: command } = services.job;
  switch (command.type) {
    case 'list':
      return { message: '', listing: await saveAddresses(services, await openState(services)) };
    case 'migrate':
      return { message: await migrate(services) };
    case 'rename':
      return { message: await followRename(services, command.from) };
    case 'restore':
      return { message: await restore(services, command) };
  }
}
