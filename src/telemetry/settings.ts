// Whether traces are sent, by OpenTelemetry's standard variables. Its SDK reads the others itself.

export type Protocol = 'http/protobuf' | 'http/json';

export interface Collector {
  protocol: Protocol;
  endpoint: URL;
  /** The files that the variables for TLS name. */
  tlsFiles: { ca?: string; cert?: string; key?: string };
}

export type TraceSettings = { type: 'off' } | { type: 'unusable'; problem: string } | ({ type: 'on' } & Collector);

export function traceSettings(env: NodeJS.ProcessEnv): TraceSettings {
  const read = (name: string) => env[name]?.trim() ?? '';
  /** The variable for traces goes before the one for all signals. */
  const variable = (suffix: string) =>
    [`OTEL_EXPORTER_OTLP_TRACES_${suffix}`, `OTEL_EXPORTER_OTLP_${suffix}`].find(read);

  const endpoint = variable('ENDPOINT');
  const exporters = (read('OTEL_TRACES_EXPORTER') || 'otlp').toLowerCase().split(/\s*,\s*/);
  if (!endpoint || read('OTEL_SDK_DISABLED').toLowerCase() === 'true' || !exporters.includes('otlp'))
    return { type: 'off' };

  // The SDK would send to its default address instead. The value is not repeated, since it may hold a password.
  if (!/^https?:\/\//i.test(read(endpoint)) || !URL.canParse(read(endpoint)))
    return { type: 'unusable', problem: `${endpoint} is not an http or https URL` };

  const chosen = variable('PROTOCOL');
  const protocol = chosen ? read(chosen).toLowerCase() : 'http/protobuf';
  if (protocol !== 'http/protobuf' && protocol !== 'http/json')
    return {
      type: 'unusable',
      problem: `${chosen} is ${protocol}, and nigari speaks only http/protobuf and http/json`,
    };

  const file = (suffix: string) => read(variable(suffix) ?? '') || undefined;
  const tlsFiles = { ca: file('CERTIFICATE'), cert: file('CLIENT_CERTIFICATE'), key: file('CLIENT_KEY') };
  return { type: 'on', protocol, endpoint: new URL(read(endpoint)), tlsFiles };
}
