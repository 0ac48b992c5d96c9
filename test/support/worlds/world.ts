// What a scenario works with, whichever home it runs in.
import { join } from 'node:path';
import { expect, onTestFailed } from 'vitest';
import { startNigari } from '../cli.ts';
import { tempDir } from '../files.ts';
import { gitRepo } from '../git/git.ts';
import { engineEnv } from '../tools.ts';
import { createProbes } from './probes.ts';

export const engines = ['tofu', 'terraform'];

/** For a suite about nigari's own processes and files. With TEST_EVERY_HOME set, it runs on both engines. */
export const atLeast = (engine) => (process.env.TEST_EVERY_HOME ? engines : [engine]);

export const readyOf = (resource) => resource?.status?.conditions?.find(({ type }) => type === 'Ready');

/** `homeArgs` gives the options that point a command at the home. */
export function baseWorld(engine, homeArgs) {
  const dir = tempDir();
  const probes = createProbes(join(dir, 'probes'), engine);
  const env = {
    ...engineEnv,
    PATH: `${probes.bin}:${engineEnv.PATH}`,
    HOME: join(dir, 'home'),
    KUBECONFIG: join(dir, 'none'),
  };
  const started = [];
  onTestFailed(() => {
    for (const { args, output } of started.slice(-12))
      console.error(`$ nigari ${args.join(' ')}\n${output.all.slice(-4000)}`);
  });

  const world = {
    dir,
    env,
    engine,
    probes,
    repo: gitRepo(join(dir, 'repo')),
    start(...args) {
      const command = startNigari([...homeArgs(dir), ...args], { cwd: dir, env: world.env });
      started.push({ args, output: command.output });
      return command;
    },
    cli: (...args) => world.start(...args).exited,
    /** Everything that any command has printed. */
    printed: () => started.map(({ output }) => output.all).join('\n'),
    async json(...args) {
      const result = await world.cli(...args, '-o', 'json');
      expect(result.code, result.all).toBe(0);
      return result.json();
    },
    history: async (name) => (await world.json('history', name)).items,
    outputs: (name) => world.json('outputs', name),

    /** Waits until the object's status is for its current spec, has the reason, and passes the check. */
    async until(name, reason, check = (_resource) => true) {
      let resource;
      const look = async () => {
        resource = await world.get(name);
        const current =
          resource?.status?.observedGeneration === resource?.metadata.generation && world.isCurrent(resource);
        return current && readyOf(resource)?.reason === reason && check(resource)
          ? reason
          : JSON.stringify(resource?.status);
      };
      await expect.poll(look).toBe(reason);
      return resource;
    },
    /** Waits for a plan other than the given ones, and returns its ID. */
    async pending(name, { not = [], reason = 'TerraformPlannedWithChanges' } = {}) {
      const { status } = await world.until(
        name,
        reason,
        ({ status }) => status.plan?.pending && !not.includes(status.plan.pending),
      );
      return status.plan.pending;
    },
    applied: (name, id?, reason = 'TerraformAppliedSucceed') =>
      world.until(name, reason, ({ status }) => id === undefined || status.plan.lastApplied === id),
    async approve(name, id) {
      const result = await world.cli('approve', name, id);
      expect(result.code, result.all).toBe(0);
    },
    /** Has the controller look at everything once more, and returns the object after that. */
    async reconcile(name) {
      return (await world.cli('reconcile', name, '-o', 'json')).json();
    },
  };
  return world;
}

/** A command can see a new plan before the controller does, and then gives the Plan condition the time of its own reading. */
export const withoutPlanTime = (value) =>
  JSON.parse(JSON.stringify(value), (_, item) => (item?.type === 'Plan' ? { ...item, lastTransitionTime: '' } : item));
