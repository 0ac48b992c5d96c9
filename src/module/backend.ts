import { blocksOf, type Expr, valuesOf } from './syntax/syntax.ts';

export function backendsOf(root: Expr): { type: string; body: Expr }[] {
  return valuesOf(root, 'terraform').flatMap((terraform) => [
    ...['backend', 'state_store']
      .flatMap((name) => blocksOf(terraform, name, 1))
      .map(({ labels, body }) => ({ type: labels[0] ?? '', body }))
      .filter(({ type }) => type !== '//'),
    ...valuesOf(terraform, 'cloud').map((body) => ({ type: 'cloud', body })),
  ]);
}

const gap = String.raw`(?:\s|/\*(?:[^*]|\*(?!/)){0,500}\*/){0,500}`;
const backendHeaders = [
  new RegExp(String.raw`\b(?:backend|state_store)\b${gap}"?([\w-]+)"?${gap}\{`),
  new RegExp(String.raw`\b(cloud)${gap}\{`),
];
const jsonHeaders = [/"(?:backend|state_store)"\s*:[\s[]*\{\s*"([^"]+)"/, /"(cloud)"\s*:[\s[]*\{/];

/**
 * Looks for a backend in text that was not fully parsed. The engine may still accept the file, and a missed backend
 * would be replaced by empty state, so anything that looks like one counts unless its line is commented out.
 */
export function guessBackend(text: string, isJson: boolean): string | undefined {
  const code = text.replace(/^[ \t]*(#|\/\/)(?!.*\*\/).*/gm, '');
  return (isJson ? jsonHeaders : backendHeaders).map((header) => header.exec(code)?.[1]).find(Boolean);
}
