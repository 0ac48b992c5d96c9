// Finds the job's engine.

import { defaultCacheDir, locateEngine } from '../engine/install/locate.ts';
import { findOnPath } from '../engine/install/paths.ts';
import type { Engine, LocateOptions } from '../engine/install/products.ts';
import type { EngineName } from '../model/engine.ts';
import { Failure } from '../model/problem.ts';
import { messageOf } from '../support/errors.ts';
import type { Context } from './context.ts';
import { writerBeforeInit } from './state-writer.ts';

/** From here on, the job's inputs name the engine that really runs. */
export async function installEngine(context: Context): Promise<void> {
  const { job, session, log } = context;
  const { install: version, choice, either, path } = job.inputs.engine;
  checkEnvironment(context);
  const name = either ? await eitherEngine(context) : job.inputs.engine.name;
  const where: LocateOptions = { env: session.env, cacheDir: defaultCacheDir(session.env), onProgress: log };
  const found = path && name === job.inputs.engine.name ? path : findOnPath(name, session.env);
  if (!found && !version && !choice)
    throw new Failure('TFExecNewFailed', `The runner has no ${name}. Add it to the image, or set spec.engineVersion.`);
  if (found && found === path) return;
  const engine: Engine = await locateEngine(version || choice ? name : found, { ...where, version, choice }).catch(
    (error: unknown) => Promise.reject(new Failure('TFExecNewFailed', messageOf(error))),
  );
  session.binary = engine.path;
  job.inputs.engine = engine;
}

/** With both at hand, the one that the state belongs to. Where that is not known, tofu-controller's preference. */
async function eitherEngine(context: Context): Promise<EngineName> {
  const { job, session } = context;
  if (!findOnPath('terraform', session.env)) return 'tofu';
  if (!job.inputs.engine.path && !findOnPath('tofu', session.env)) return 'terraform';
  return job.recovery.engine?.name ?? (await writerBeforeInit(context)) ?? 'terraform';
}

/** An image, or a field of the pod, may set variables that the controller has not seen. */
function checkEnvironment({ session: { env }, job: { inputs } }: Context): void {
  if (env.TF_DATA_DIR && !/^(\.\/)?\.terraform\/?$/.test(env.TF_DATA_DIR))
    throw new Failure(
      'TFExecNewFailed',
      "The runner has TF_DATA_DIR, but nigari keeps the engine's data itself. Remove it.",
    );
  if (env.TF_WORKSPACE && env.TF_WORKSPACE !== inputs.workspace) {
    const message = `The runner's TF_WORKSPACE is not the object's workspace, ${inputs.workspace}. Set only spec.workspace.`;
    throw new Failure('SelectWorkspaceFailed', message);
  }
}
