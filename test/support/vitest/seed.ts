import fc from 'fast-check';
import { runs } from './runs.ts';

fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 20261225), numRuns: runs(100) });
