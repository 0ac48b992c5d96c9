// Finds the job's engine.

import { defaultCacheDir, locateEngine } from '../../engine/install/locate.ts';
import { findOnPath } from '../../engine/install/paths.ts';
import type { EngineName, EngineRef } from '../../model/inputs/engine.ts';
import type { Job, JobInputs } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import { messageOf } from '../../support/errors.ts';
import type { Services } from '../services.ts';
import { baseEnvironment } from '../workspace/environment.ts';
import { writerBeforeInit } from './writer.ts';

/** The controller may only have named the engine, or a version. This returns the binary, installed if need be. */
export async function findEngine({ job, host, output, signal }: Services): Promise<EngineRef> {
  const given = job.inputs.engine;
  const { install: version, choice, either, path } = given;
  const env = baseEnvironment(job.inputs, host);
  checkEnvironment(env, job.inputs);
  const writer = () => writerBeforeInit(job, host, { env, signal });
  const name = either ? await eitherEngine(job, env, writer) : given.name;
  const found = path && name === given.name ? path : findOnPath(name, env);
  if (!found && !version && !choice)
    throw new Failure('TFExecNewFailed', `The runner has no ${name}. Add it to the image, or set spec.engineVersion.`);
  if (found && found === path) return given;
  const options = { env, cacheDir: defaultCacheDir(env), onProgress: output.log, version, choice };
  return locateEngine(version || choice ? name : found, options).catch((error: unknown) => {
    throw new Failure('TFExecNewFailed', messageOf(error));
  });
}

/** If the runner has both, the one that the state belongs to. If that is not known, Terraform, as in tofu-controller. */
async function eitherEngine(
  job: Job,
  env: Record<string, string>,
  writer: () => Promise<EngineName | undefined>,
): Promise<EngineName> {
  if (!findOnPath('terraform', env)) return 'tofu';
  if (!job.inputs.engine.path && !findOnPath('tofu', env)) return 'terraform';
  return job.recovery.engine?.name ?? (await writer()) ?? 'terraform';
}

/** An image, or a field of the pod, may set variables that the controller has not seen. */
function checkEnvironment(env: Record<string, string>, inputs: JobInputs): void {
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
