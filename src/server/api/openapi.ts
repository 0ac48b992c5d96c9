import * as z from 'zod';
import manifest from '../../../package.json' with { type: 'json' };
import { type Operation, operations } from './operations.ts';
import * as shapes from './schemas.ts';

const reference = (name: string) => `#/components/schemas/${name}`;

export function openApiDocument() {
  const names = z.registry<{ id: string }>();
  for (const [id, shape] of Object.entries(shapes)) names.add(shape, { id });
  // As input, objects stay open to the fields that later releases add.
  const { schemas } = z.toJSONSchema(names, { uri: reference, io: 'input' });
  const refer = (shape: z.ZodType) => ({ $ref: reference(names.get(shape)?.id ?? '') });
  const json = (shape: z.ZodType) => ({ 'application/json': { schema: refer(shape) } });

  function contentOf(reply: Operation['reply']) {
    if (reply === 'text') return { 'text/plain': { schema: { type: 'string' } } };
    if ('json' in reply) return json(reply.json);
    // OpenAPI 3.1 cannot describe the events of a stream.
    const events = Object.fromEntries(Object.entries(reply.events).map(([name, shape]) => [name, refer(shape)]));
    return { 'text/event-stream': { schema: { type: 'string' }, 'x-events': events } };
  }

  const paths: Record<string, Record<string, object>> = {};
  for (const [operationId, operation] of Object.entries<Operation>(operations)) {
    const { method, path, summary, query = [], request, status = 200, reply } = operation;
    const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({ name, in: 'path', required: true }));
    const parameters = [...inPath, ...query.map((name) => ({ name, in: 'query' }))].map((parameter) => ({
      ...parameter,
      schema: { type: parameter.name === 'number' ? 'integer' : 'string' },
    }));
    const responses = {
      [status]: { description: status === 202 ? 'Accepted' : 'OK', content: contentOf(reply) },
      default: { $ref: '#/components/responses/error' },
    };
    const requestBody = request && { required: true, content: json(request) };
    paths[path] = { ...paths[path], [method]: { operationId, summary, parameters, requestBody, responses } };
  }

  return {
    openapi: '3.1.0',
    info: { title: 'nigari', version: manifest.version },
    servers: [{ url: '/api/v1' }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { error: { description: 'A refusal or a failure', content: json(shapes.errorReply) } },
      schemas: Object.fromEntries(Object.entries(schemas).map(([name, { $schema, $id, ...schema }]) => [name, schema])),
    },
  };
}
