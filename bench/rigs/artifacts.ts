import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { create } from 'tar';
import { sha256 } from '../../src/support/hash.ts';
import { writeFiles } from '../../test/support/files.ts';

/** Packs and serves a folder as Flux's source-controller would. */
export async function serveArtifacts(dir: string, part = '.') {
  let archive: Buffer = Buffer.alloc(0);
  let downloads = 0;
  const server = createServer((_request, response) => {
    downloads += 1;
    response.end(archive);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    downloads: () => downloads,
    async pack(files: Record<string, string>) {
      writeFiles(dir, files);
      archive = await create({ cwd: dir, gzip: true }, [part]).concat();
      const hash = sha256(archive);
      const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${hash}.tar.gz`;
      return { url, digest: `sha256:${hash}`, revision: `main@sha1:${hash.slice(0, 40)}` };
    },
  };
}
