import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { startGitea } from '../../test/support/forges/gitea/gitea.ts';
import { gitRepository, secret, terraform } from '../../test/support/worlds/manifests.ts';
import { counted, type Row, sample, time, until } from '../measure.ts';
import { startNigari } from '../processes.ts';
import { countPlans, createProject, module, moduleNames } from '../project.ts';

const modules = 100;

/** Passes webhooks on, and notes when the first about a pull request came. */
async function relayTo(target: string) {
  const relay = { arrivedAt: 0, url: '' };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    if (request.headers['x-gitea-event'] === 'pull_request') relay.arrivedAt ||= performance.now();
    const headers = Object.entries(request.headers).filter(([name]) => /^(x-|content-type)/.test(name)) as [
      string,
      string,
    ][];
    // The last ones come when `up` has ended.
    const reply = await fetch(target, { method: 'POST', headers, body }).catch(() => undefined);
    response.writeHead(reply?.status ?? 502).end();
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  relay.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return relay;
}

/** Each round opens a pull request for another one of the modules, so that its preview folder is cold. */
export async function previews(scratch: string): Promise<Row[]> {
  const gitea = await startGitea({ pageSize: 50 });
  const forge = await gitea.repository();
  const project = createProject(scratch);
  const engine = countPlans(project.dir);
  const names = moduleNames(0, modules);
  await forge.push('main', Object.fromEntries(names.map((name) => [`${name}/main.tf`, `# ${name}${module}`])));
  const branchPlanner = { enabled: true, provider: 'gitea', secretRef: { name: 'forge' } };
  const items = [
    secret('forge', { token: forge.token, webhookSecret: 'signed' }),
    gitRepository(forge.cloneUrl),
    ...names.map((name) => terraform(name, { branchPlanner })),
  ];
  writeFileSync(join(project.dir, 'app.yaml'), JSON.stringify({ kind: 'List', items }));
  await project.nigari('run', '-f', 'app.yaml', '--engine', engine.path).catch(() => 'plans wait for approval');
  const bareProject = createProject(scratch);
  await bareProject.tofu('init', '-input=false');

  const args = ['up', '-f', 'app.yaml', '--engine', engine.path, '--listen', '127.0.0.1:0'];
  const up = startNigari(args, project.dir, project.env);
  try {
    const relay = await relayTo(`${await until(() => /Listening on (\S+)/.exec(up.output())?.[1])}/webhooks`);
    await forge.addWebhook(relay.url, 'signed');
    let plans = 0;
    const { bare, nigari, runs } = await sample({
      bare: () => time(() => bareProject.tofu('plan', '-input=false')),
      async nigari(round) {
        await forge.push(`change-${round}`, { [`m${round}/more.tf`]: 'resource "terraform_data" "more" {}\n' });
        [plans, relay.arrivedAt] = [engine.count(), 0];
        const pull = await forge.open(`change-${round}`);
        const own = /Planning pull request (\d+)/g;
        // Asking Gitea costs time of its own, so that starts only once the plan has.
        await until(() => [...up.output().matchAll(own)].find(([, number]) => Number(number) === pull));
        await until(async () => (await forge.comments(pull))[0], 50);
        return performance.now() - relay.arrivedAt;
      },
      runs: async () => engine.count() - plans,
    });
    return [
      {
        work: `Webhook to comment, ${modules} objects`,
        unit: 'ms',
        nigari,
        baseline: bare,
        goal: 'bare plan + 2 s',
        limit: bare.median + 2000,
      },
      counted(`Plans for a pull request that touches 1 of ${modules} modules`, runs, 1),
    ];
  } finally {
    await up.stop();
    await gitea.stop();
  }
}
