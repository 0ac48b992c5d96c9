import { resolve } from 'node:path';
import { createRunnerPool } from '../../embedded/runners/pool.ts';
import type { GlobalOptions } from '../options.ts';

/** The runner's bundle lies beside this program's. */
export const runnerPool = () => createRunnerPool(new URL('./process-runner.js', import.meta.url));

/** A path is made absolute, since later commands in other folders go on using it. */
export const engineChoice = ({ terraform, engine = terraform }: GlobalOptions) =>
  engine?.includes('/') ? resolve(engine) : engine;
