// `npm run generate`: writes the CRDs, the schemas and the field reference.
import { writeFileSync } from 'node:fs';
import { generated, inRepository } from './files.ts';

for (const [path, content] of Object.entries(generated)) {
  writeFileSync(inRepository(path), content());
  console.log(`Wrote ${path}`);
}
