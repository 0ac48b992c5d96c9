import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from '../git/servers.ts';

/** A service for the restapi provider. Creating a thing that exists takes it over, as some clouds do. */
export async function thingService() {
  const things = new Map();
  const last = new Map();
  const port = await listen(
    createServer(async (request, response) => {
      const body = await text(request);
      const id = request.method === 'POST' ? JSON.parse(body).id : decodeURIComponent(request.url.split('/')[2]);
      if (request.method === 'DELETE') things.delete(id);
      else if (body) for (const each of [things, last]) each.set(id, body);
      // The provider cannot get over a thing that has vanished, so a deleted one can still be read.
      response.end(last.get(id));
    }),
  );
  const provider = `terraform {\n required_providers {\n restapi = { source = "hashicorp/restapi" }\n }\n}\nprovider "restapi" { uri = "http://127.0.0.1:${port}" }\n`;
  return { things, provider };
}

export const thing = (name, id, size = 1) =>
  `resource "restapi_object" "${name}" {\n path = "/things"\n data = jsonencode({ id = "${id}", size = ${size} })\n}\n`;
