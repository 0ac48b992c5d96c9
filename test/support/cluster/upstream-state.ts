import { join } from 'node:path';
import { expect } from 'vitest';
import { start } from '../cli.ts';
import { tempDir, writeFiles } from '../files.ts';
import { toolBin } from '../tools.ts';

/** Applies a module with the real engine, into the state Secret that tofu-controller's backend block names. */
export async function applyAsUpstream(world, name, module, engine = 'tofu') {
  const cwd = tempDir();
  const backend = `terraform {
  backend "kubernetes" {
    secret_suffix = "${name}"
    namespace     = "${world.namespace}"
    config_path   = "${world.cluster.kubeconfig}"
  }
}`;
  writeFiles(cwd, { 'main.tf': module, 'backend_override.tf': backend });
  for (const args of [['init'], ['apply', '-auto-approve']]) {
    const { code, all } = await start(join(toolBin('engines'), engine), args, { cwd, env: world.env }).exited;
    expect(code, all).toBe(0);
  }
}
