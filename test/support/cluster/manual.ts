import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { repoRoot } from '../tools.ts';

/** The code blocks of one language under a heading of a page in docs/, up to the next heading. */
export function blocksIn(page, heading, language) {
  const text = readFileSync(join(repoRoot, 'docs', page), 'utf8');
  const [section] = text.slice(text.indexOf(`# ${heading}\n`)).split(/\n##+ /);
  return [...section.matchAll(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, 'g'))].map(([, code]) => code);
}
