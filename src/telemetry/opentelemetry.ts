// All that is used of OpenTelemetry. The build makes it a file of its own, which is read only if traces are wanted.
// Import it as '#opentelemetry': a relative import would put it in the main bundle.
export { ROOT_CONTEXT, SpanStatusCode, trace } from '@opentelemetry/api';
export { setGlobalErrorHandler } from '@opentelemetry/core';
export { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
export { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
export { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
export { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
export { nodeAgentFor } from '../support/http/node-agent.ts';
