// Hands finished spans to OpenTelemetry's SDK, which samples them, and sends them in batches.

import { readFileSync } from 'node:fs';
import type { Context } from '@opentelemetry/api';
import manifest from '../../package.json' with { type: 'json' };
import type { JobTrace, SpanFacts } from './job-trace.ts';
import type { Collector } from './settings.ts';

export async function createSender({ protocol, endpoint, tlsFiles }: Collector, onError: (error: unknown) => void) {
  const sdk = await import('#opentelemetry');
  sdk.setGlobalErrorHandler(onError);
  /** The SDK takes IDs only from a generator, so each is put here just before its span starts. */
  const next = { traceId: '', spanId: '' };
  // An exporter that is given an agent no longer reads the variables for TLS itself.
  const [ca, cert, key] = [tlsFiles.ca, tlsFiles.cert, tlsFiles.key].map((file) =>
    file ? readFileSync(file) : undefined,
  );
  const agent = sdk.nodeAgentFor(endpoint, { ca, cert, key });
  const Exporter = protocol === 'http/json' ? sdk.JsonExporter : sdk.ProtobufExporter;
  const exporter = new Exporter({ httpAgentOptions: () => agent });
  const provider = new sdk.BasicTracerProvider({
    resource: sdk
      .defaultResource()
      .merge(sdk.resourceFromAttributes({ 'service.name': 'nigari', 'service.version': manifest.version }))
      .merge(sdk.detectResources({ detectors: [sdk.envDetector] })),
    idGenerator: { generateTraceId: () => next.traceId, generateSpanId: () => next.spanId },
    spanProcessors: [new sdk.BatchSpanProcessor(exporter)],
  });
  const tracer = provider.getTracer('nigari', manifest.version);

  function record({ id, name, startedAt, finishedAt, attributes, failed }: SpanFacts, parent: Context): Context {
    next.spanId = id;
    const span = tracer.startSpan(name, { startTime: new Date(startedAt), attributes }, parent);
    if (failed) span.setStatus({ code: sdk.SpanStatusCode.ERROR });
    span.end(new Date(finishedAt));
    return sdk.trace.setSpan(parent, span);
  }

  /** Stands for a span that was sent earlier. It is never ended, so never sent, but the sampler rules on it alike. */
  function earlier(id: string): Context {
    next.spanId = id;
    return sdk.trace.setSpan(sdk.ROOT_CONTEXT, tracer.startSpan('plan job', {}, sdk.ROOT_CONTEXT));
  }

  return {
    send({ traceId, rootId, job, steps }: JobTrace): void {
      next.traceId = traceId;
      const inJob = record(job, rootId === job.id ? sdk.ROOT_CONTEXT : earlier(rootId));
      for (const step of steps) record(step, inJob);
    },
    /** Sends what is left. */
    close: () => provider.shutdown(),
  };
}
