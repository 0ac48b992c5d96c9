import { join } from 'node:path';
import { runProgram } from '../processes.ts';
import { toolBin } from '../tools.ts';

/** Flux's own manifests, which its CLI has built in. */
export const fluxManifests = () =>
  runProgram(
    join(toolBin('flux'), 'flux'),
    ['install', '--export', '--components=source-controller,notification-controller'],
    {},
  );
