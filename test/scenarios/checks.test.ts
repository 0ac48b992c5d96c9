import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { start } from '../support/cli.ts';
import { writeFiles } from '../support/files.ts';
import { certificate, listen } from '../support/git/servers.ts';
import { freePort } from '../support/processes.ts';
import { toolBin } from '../support/tools.ts';
import { inBothHomes, inHomes } from '../support/worlds/homes.ts';
import { greeting, secret, terraform } from '../support/worlds/manifests.ts';
import { readyOf } from '../support/worlds/world.ts';

const policy = `package terraform
subject := input.status.tfplan.variables.subject.value
default passed := false
passed if {
  input.metadata.name == "app"
  not contains(subject, "forbidden")
}
`;

/** A real OPA that demands a client certificate. */
async function startOpa(dir) {
  const [server, client] = [certificate(), certificate()];
  writeFiles(dir, {
    'opa/policy.rego': policy,
    'opa/tls.crt': server.cert,
    'opa/tls.key': server.key,
    'opa/ca.crt': client.cert,
    'certs/127.0.0.1/ca.crt': server.cert,
  });
  const address = `127.0.0.1:${await freePort()}`;
  const tls = [
    '--tls-cert-file=tls.crt',
    '--tls-private-key-file=tls.key',
    '--tls-ca-cert-file=ca.crt',
    '--authentication=tls',
  ];
  start(
    join(toolBin('policy'), 'opa'),
    ['run', '--server', '--skip-version-check', `--addr=${address}`, ...tls, 'policy.rego'],
    { cwd: join(dir, 'opa'), env: {} },
  );
  const enrol = () =>
    writeFiles(dir, { 'certs/127.0.0.1/tls.crt': client.cert, 'certs/127.0.0.1/tls.key': client.key });
  return { url: `https://${address}/`, enrol };
}

inBothHomes('webhooks and health checks', (newWorld) => {
  test('OPA judges each plan, even under auto, and nothing is applied while it cannot be asked', async () => {
    const world = await newWorld();
    const opa = await startOpa(world.dir);
    world.env.NIGARI_CERTS_DIR = join(world.dir, 'certs');
    await world.commit({ 'app/main.tf': greeting() });
    const webhooks = [
      { stage: 'post-planning', enabled: false, url: `${opa.url}absent` },
      {
        stage: 'post-planning',
        url: `${opa.url}v0/data/terraform`,
        testExpression: '${{ .passed }}',
        errorMessageTemplate: 'Refused: ${{ .subject }}',
      },
    ];
    const spec = {
      webhooks,
      approvePlan: 'auto',
      retryInterval: '300ms',
      varsFrom: [{ kind: 'Secret', name: 'values' }],
    };
    await world.declare(secret('values', { subject: 'forbidden-word' }), terraform('app', spec));
    await world.up();
    expect(readyOf(await world.until('app', 'PostPlanningWebhookFailed')).message).toContain(
      'The webhook at 127.0.0.1',
    );

    opa.enrol();
    const { status } = await world.until(
      'app',
      'PostPlanningWebhookFailed',
      (resource) => readyOf(resource).message === 'Refused: (sensitive value)',
    );
    expect([status.plan.pending, world.probes.calls('apply')]).toEqual([undefined, 0]);
    const [{ planId }] = await world.history('app');
    expect((await world.cli('approve', 'app', planId)).code).toBe(1);
    expect(await world.cli('replan', 'app')).toMatchObject({ code: 1, stderr: expect.stringContaining('Refused') });

    await world.declare(secret('values', { subject: 'allowed-word' }));
    await world.applied('app');
  });

  test('health checks run on the outputs after an apply, and again while they fail', async () => {
    const world = await newWorld();
    let answer = 503;
    const port = await listen(createServer((_request, response) => response.writeHead(answer).end()));
    await world.commit({ 'app/main.tf': `output "host" { value = "127.0.0.1" }\noutput "port" { value = ${port} }\n` });
    const healthChecks = [
      { name: 'socket', type: 'tcp', address: '${{ .host }}:${{ .port }}' },
      { name: 'page', type: 'http', url: 'http://${{ .host }}:${{ .port }}/', timeout: '5s' },
    ];
    await world.declare(terraform('app', { healthChecks, approvePlan: 'auto', retryInterval: '200ms' }));
    await world.up();
    expect(readyOf(await world.until('app', 'HealthChecksFailed')).message).toBe(
      'Health check page failed: the answer was 503',
    );
    answer = 302;
    const { status } = await world.applied('app');
    expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'HealthCheck', status: 'True' }));
    expect(world.probes.calls('plan')).toBe(1);
  });
});

// A shell in a pod takes `kubectl exec`, and so a kubelet.
inHomes(['embedded, tofu', 'kubernetes processes, terraform'], 'break-glass', (newWorld) => {
  test('breaking the glass is refused unless allowed; then the runner waits, and code written by hand is not planned', async () => {
    const world = await newWorld();
    await world.commit({ 'app/main.tf': greeting() });
    await world.declare(terraform('app', { breakTheGlass: true }));
    const strict = await world.up();
    expect(readyOf(await world.until('app', 'AccessDenied')).message).toContain('--allow-break-the-glass');
    await world.declare(terraform('app'));
    const id = await world.pending('app');
    expect(await world.cli('break-glass', 'app', 'true')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('not allowed'),
    });

    await strict.signal('SIGTERM');
    await world.up('--allow-break-the-glass');
    await world.reconcile('app');
    const command = `ls -A > ${world.dir}/listing; echo 'output "extra" { value = 1 }' > extra.tf`;
    expect((await world.cli('break-glass', 'app', '--', 'sh', '-c', command)).code).toBe(0);
    expect(readFileSync(join(world.dir, 'listing'), 'utf8')).toMatch(/\.terraform\n.*main\.tf/s);
    expect([await world.pending('app'), world.probes.calls('plan')]).toEqual([id, 3]);
  });
});
