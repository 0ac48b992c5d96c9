import { type Block, blocksOf, type Doubt, type Expr, valuesBelow } from '../syntax/syntax.ts';
import { isKnown, pathText } from './path-text.ts';

/** Types that run a program during plan, or evaluate a language with imports or file functions of its own. */
const programTypes = [
  /^(external|shell|exec|command|cmd|toolbox|ansible|packer|nix|ko)(_|$)/,
  /^(kustomization|kustomize|jsonnet|cue|utils)(_|$)/,
  /^kubectl_kustomize_documents$/,
];
const templateTypes = /^(template_file|template_dir|kubectl_path_documents)$/;
const interpreter = /^((ba|da|z)?sh|env|python[\d.]*|node|npx|deno|ruby|perl|pwsh|go|make)$/;
const pureProviders = /^provider::(terraform|aws|google|google-beta|azurerm|azapi|kubernetes|time|assert)::/;

export const isPureProviderFunction = (name: string): boolean =>
  pureProviders.test(name) && !/(::|_)(file|dir)/.test(name);

export function resourcesOf(root: Expr): Block[] {
  const parents = [root, ...blocksOf(root, 'check', 1).map(({ body }) => body)];
  return parents.flatMap((parent) =>
    ['resource', 'data', 'ephemeral', 'action'].flatMap((mode) => blocksOf(parent, mode, 2)),
  );
}

/** Finds a program that runs during plan: nothing tells which files it reads. */
export function findProgram(root: Expr): Doubt | undefined {
  for (const { labels, body } of resourcesOf(root)) {
    const type = labels[0] ?? '';
    const postRenders = type.startsWith('helm_') && valuesBelow(body, 'postrender').length > 0;
    if (postRenders || programTypes.some((pattern) => pattern.test(type))) {
      return { line: body.line, why: `uses ${type}, which runs code during plan` };
    }
    if (templateTypes.test(type)) return { line: body.line, why: `uses ${type}, whose templates may read files` };
  }
  const command = blocksOf(root, 'provider', 1)
    .flatMap(({ body }) => valuesBelow(body, 'exec'))
    .flatMap((exec) => valuesBelow(exec, 'command'))
    .find(mayRunSourceCode);
  return command && { line: command.line, why: 'has a provider that may run a program from the source' };
}

function mayRunSourceCode(command: Expr): boolean {
  const path = pathText(command, true);
  if (!isKnown(path) || interpreter.test(path.slice(path.lastIndexOf('/') + 1))) return true;
  return path.includes('/') && !/^[/~]/.test(path);
}
