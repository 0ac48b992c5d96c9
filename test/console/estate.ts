// A small fleet with an object in each standing.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { configMapApi } from '../support/cluster/config-map-api.ts';
import { greeting, managedFile, secret, terraform, vars } from '../support/worlds/manifests.ts';

export const markup = '<img src=x onerror=alert(1)></code><script>alert(2)</script>';
export const passwords = ['correct-horse-battery', 'staple-tuning-fork'];

const database = `
variable "engine" {}
variable "size" {}
variable "password" {
  sensitive = true
}
variable "replicas" {
  type = set(string)
}
resource "random_pet" "cluster" {
  prefix  = "orders"
  keepers = { engine = var.engine }
}
resource "terraform_data" "replica" {
  for_each = var.replicas
}
resource "terraform_data" "settings" {
  input = { instance_class = var.size, admin_password = var.password, port = 5432 }
}
output "endpoint" {
  value = "\${random_pet.cluster.id}.db.internal"
}
output "password" {
  value     = var.password
  sensitive = true
}
`;

export const tagged = (key) => `
resource "terraform_data" "page" {
  for_each = toset(["${key}"])
  input    = { (each.key) = each.key }
}
output "title" {
  value = "${key}"
}
`;

/** `reviewed` makes an object whose pull requests are planned. */
export async function declareEstate(world, forge, reviewed) {
  const api = await configMapApi('queue');
  api.hiding = true;
  const zone = join(world.dir, 'zone.txt');
  await forge.push('main', {
    'network/main.tf': greeting(),
    'database/main.tf': database,
    'dns/main.tf': managedFile(zone),
    'site/main.tf': tagged(markup),
    'billing/main.tf': 'output "plan" {\n  value = var.undeclared\n}\n',
    'queue/main.tf': `${api.provider}resource "kubernetes_config_map_v1" "queue" {\n  metadata {\n    name = "queue"\n  }\n}\n`,
  });
  const auto = { approvePlan: 'auto' };
  const after = (...names) => ({ dependsOn: names.map((name) => ({ name })) });
  const declareDatabase = (password, values, guardrails = {}) =>
    world.declare(
      secret('database', { password }),
      terraform('database', {
        ...auto,
        ...after('network'),
        guardrails,
        vars: vars(values),
        varsFrom: [{ kind: 'Secret', name: 'database' }],
      }),
    );
  await declareDatabase(passwords[0], { engine: 'postgres-15', size: 'db.m6.large', replicas: ['eu-west', 'us-east'] });
  await world.declare(
    terraform('network', auto),
    terraform('dns', after('network')),
    reviewed('site', { ...auto, guardrails: { protect: ['terraform_data.page*'] } }),
    terraform('billing', auto),
    terraform('queue', { ...auto, ...after('network') }),
    terraform('checkout', { suspend: true, ...after('database', 'dns', 'queue') }),
    terraform('archive', { suspend: true }, { namespace: 'staging' }),
  );

  /** Takes a running controller through the first applies, and on to where people are needed. */
  return async function live() {
    const approveAndDrift = async () => {
      await world.approve('dns', await world.pending('dns'));
      await world.applied('dns');
      rmSync(zone);
      await world.reconcile('dns');
    };
    const upgrade = async () => {
      await world.applied('database');
      const values = { engine: 'postgres-16', size: 'db.m6.xlarge', replicas: ['eu-west'] };
      const guardrails = { holdDestructive: true, approvals: 2 };
      // The object and its Secret are two files. Changed together, either could be read first and planned alone.
      await declareDatabase(passwords[0], values, guardrails);
      const withOldPassword = await world.pending('database');
      await declareDatabase(passwords[1], values, guardrails);
      return world.pending('database', { not: [withOldPassword] });
    };
    const [planId] = await Promise.all([
      upgrade(),
      approveAndDrift(),
      world.applied('site'),
      world.until('queue', 'ResourceLost'),
    ]);
    return planId;
  };
}
