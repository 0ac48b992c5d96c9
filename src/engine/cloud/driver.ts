// Terraform Cloud and Enterprise. A workspace keeps state there, and runs the engine either here or on the service.

import { pullState } from '../cli/commands.ts';
import { cliDriver, sessionOf } from '../cli/driver.ts';
import type { Driver, DriverSetup, EnginePlan, PlanRequest } from '../driver.ts';
import { EngineError, StalePlan } from '../formats/diagnostics.ts';
import { readState } from '../formats/state.ts';
import { connect, type Service, ServiceError } from './api.ts';
import { applyOnService } from './apply.ts';
import { type CloudConfig, cloudConfig } from './config.ts';
import { planOnService, type RemotePlan } from './plan.ts';
import { type Remote, refuseChangedState, WorkspaceLocked } from './workspace.ts';

interface Connection {
  config: CloudConfig;
  service?: Service;
  /** The same, if plans and applies run on the service. */
  remote?: Service;
  /** Why the service could not be asked. Local execution works without it. */
  failure?: ServiceError;
}

/** `local` is the CLI driver for the same folder. It still runs `init` and the state commands. */
export function cloudDriver(setup: DriverSetup, local: Driver): Driver {
  const session = sessionOf(setup);
  const remoteOn = (service: Service): Remote => ({ setup, session, service, local });
  let lastRemotePlan: RemotePlan | undefined;

  async function connectTo(command: 'plan' | 'apply'): Promise<Connection> {
    const config = cloudConfig(session);
    if (!config) throw new Error('The folder has no cloud backend.');
    if (config.token) setup.addSecrets([config.token]);
    try {
      const service = await connect(config, session.env, command, { signal: session.signal, log: setup.log });
      const runsRemotely = service.runsRemotely && !session.env.TF_FORCE_LOCAL_BACKEND;
      return { config, service, remote: runsRemotely ? service : undefined };
    } catch (error) {
      if (error instanceof ServiceError) return { config, failure: error };
      throw error;
    }
  }

  async function planLocally(request: PlanRequest, connection: Connection): Promise<EnginePlan> {
    // The workspace's mode is unknown. With any parallelism but its default of 10, the engine refuses a remote run
    // before it uploads anything.
    const mayRunRemotely = connection.failure && (setup.options.parallelism || 10) === 10;
    const driver = mayRunRemotely ? cliDriver({ ...setup, options: { ...setup.options, parallelism: 9 } }) : local;
    const made = await driver.plan(request).catch((error: unknown) => Promise.reject(explained(error, connection)));
    // Some engines leave the lineage and serial of these backends out of the plan file.
    return made.state.lineage ? made : { ...made, state: readState(await pullState(session)) };
  }

  return {
    ...local,
    async plan(request) {
      const connection = await connectTo(request.purpose === 'confirmation' ? 'apply' : 'plan');
      lastRemotePlan = connection.remote && (await planOnService(remoteOn(connection.remote), request));
      return lastRemotePlan?.plan ?? planLocally(request, connection);
    },
    show: async () => lastRemotePlan?.json ?? local.show(),
    async apply(plan, watch) {
      const connection = await connectTo('apply');
      const { remote, failure } = connection;
      if (plan.remote && failure) throw failure;
      if (Boolean(plan.remote) !== Boolean(remote)) throw new StalePlan("The workspace's execution mode has changed.");
      if (remote) return applyOnService(remoteOn(remote), plan, watch, lastRemotePlan?.runId);
      await refuseChangedState(session, plan);
      await local.apply(plan, watch).catch((error: unknown) => Promise.reject(explained(error, connection)));
    },
  };
}

/** Replaces the errors of local execution that mislead with these backends. */
function explained(error: unknown, { config, service, failure }: Connection): unknown {
  if (!(error instanceof EngineError)) return error;
  if (error.lock && error.says(/already locked/)) return new WorkspaceLocked(error.command, config, service);
  const refusedRemoteRun = error.says(/Custom parallelism|saved (local )?plan is (currently )?not supported/);
  return failure && refusedRemoteRun ? failure : error;
}
