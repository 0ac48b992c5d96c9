// moto, a mock of AWS. It accepts any key, so engines reach it through a front that accepts only live STS credentials.
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { start } from '../cli.ts';
import { tempDir } from '../files.ts';
import { toolBin } from '../tools.ts';

export const region = 'us-east-1';

export interface Credentials {
  accessKey: string;
  secretKey: string;
  token: string;
}

/** Runs until the test ends. */
export async function startMoto() {
  const env = { HOME: tempDir(), AWS_EC2_METADATA_DISABLED: 'true' };
  const server = start(join(toolBin('moto'), 'moto_server'), ['-H', '127.0.0.1', '-p', '0'], { env });
  const listening = /Running on (http:\/\/127\.0\.0\.1:\d+)/;
  await expect.poll(() => server.output.all).toMatch(listening);
  const origin = listening.exec(server.output.all)[1];
  const tokens = new Map<string, string>();
  const front = await startFront(origin, tokens);

  /** Calls moto past the front, as a person with keys of their own. It tells the service by the header's scope. */
  async function call(service: string, method: string, path: string, headers = {}, body?: string) {
    const scope = `person/20250101/${region}/${service}/aws4_request`;
    const authorization = `AWS4-HMAC-SHA256 Credential=${scope}, SignedHeaders=host, Signature=unchecked`;
    const response = await fetch(origin + path, { method, headers: { ...headers, authorization }, body });
    const text = await response.text();
    if (!response.ok) throw new Error(`moto answered ${method} ${path} with ${response.status}: ${text}`);
    return text;
  }

  async function ssm(action: string, input: object) {
    const headers = { 'content-type': 'application/x-amz-json-1.1', 'x-amz-target': `AmazonSSM.${action}` };
    return JSON.parse(await call('ssm', 'POST', '/', headers, JSON.stringify(input)));
  }

  async function assumeRole(): Promise<Credentials> {
    const form = new URLSearchParams({
      Action: 'AssumeRole',
      Version: '2011-06-15',
      RoleArn: 'arn:aws:iam::123456789012:role/deployer',
      RoleSessionName: 'nigari',
    });
    const xml = await call('sts', 'POST', '/', { 'content-type': 'application/x-www-form-urlencoded' }, `${form}`);
    const [accessKey, secretKey, token] = ['AccessKeyId', 'SecretAccessKey', 'SessionToken'].map(
      (name) => textsOf(xml, name)[0],
    );
    tokens.set(accessKey, token);
    return { accessKey, secretKey, token };
  }

  return {
    ...front,
    assumeRole,
    expire: ({ accessKey }: Credentials) => void tokens.delete(accessKey),
    makeBucket: (bucket: string) => call('s3', 'PUT', `/${bucket}`),
    objectKeys: async (bucket: string) => textsOf(await call('s3', 'GET', `/${bucket}?list-type=2`), 'Key'),
    readObject: (bucket: string, key: string) => call('s3', 'GET', `/${bucket}/${key}`),
    putParameter: (Name: string, Value: string) =>
      ssm('PutParameter', { Name, Value, Type: 'String', Overwrite: true }),
    deleteParameter: (Name: string) => ssm('DeleteParameter', { Name }),
    /** The values of all SSM parameters, by name. */
    async parameters() {
      const { Parameters } = await ssm('GetParametersByPath', { Path: '/', Recursive: true });
      return Object.fromEntries(Parameters.map(({ Name, Value }) => [Name, Value]));
    },
    functions: async () => JSON.parse(await call('lambda', 'GET', '/2015-03-31/functions')).Functions,
  };
}

const textsOf = (xml: string, element: string) =>
  [...xml.matchAll(new RegExp(`<${element}>([^<]*)<`, 'g'))].map(([, text]) => text);

/** Passes on to moto the requests whose access key and session token are in `tokens`. It checks no signature. */
async function startFront(origin: string, tokens: Map<string, string>) {
  const calls: { accessKey: string; service: string; action: string; refused: boolean }[] = [];
  const strays: string[] = [];
  const server = createServer((request, response) => {
    const { method, headers, url: path } = request;
    const [, accessKey, service] = /Credential=(\w+)\/\d+\/[^/]+\/([^/]+)/.exec(headers.authorization ?? '') ?? [];
    const refused = !tokens.has(accessKey) || tokens.get(accessKey) !== headers['x-amz-security-token'];
    const target = headers['x-amz-target']?.toString().split('.')[1];
    calls.push({ accessKey, service, action: target ?? `${method} ${path}`, refused });
    if (refused) return void response.writeHead(400).end(expiredToken(service));
    const onward = forward(origin, { method, headers, path }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  // As the HTTPS proxy it forwards nothing, which keeps a client that has lost its endpoint from calling AWS.
  server.on('connect', (request, socket) => {
    strays.push(request.url);
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(strays, 'hosts other than moto that were asked for').toEqual([]);
  });
  return { url: `http://127.0.0.1:${server.address().port}`, calls };
}

/** The refusal in the service's own format, so that a client reports it as it would report that of AWS. */
function expiredToken(service: string) {
  const message = 'The security token included in the request is expired';
  if (service === 'ssm' || service === 'lambda') return JSON.stringify({ __type: 'ExpiredTokenException', message });
  const error = `<Error><Code>ExpiredToken</Code><Message>${message}</Message></Error>`;
  return service === 's3' ? error : `<ErrorResponse>${error}</ErrorResponse>`;
}
