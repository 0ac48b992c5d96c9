import type { VariableType } from '../model/inputs/module.ts';
import { sha256 } from '../support/hash.ts';
import { backendsOf } from './backend.ts';
import { resourcesOf } from './paths/programs.ts';
import {
  argumentByBlock,
  blocksOf,
  contains,
  type Expr,
  isTrue,
  literalOf,
  nameOf,
  valuesOf,
} from './syntax/syntax.ts';

/** What one file adds to the inputs of `init`. */
export interface InitInputs {
  /** One hash for each `terraform` block and module call. */
  blocks: string[];
  providers: string[];
  /** Whether a backend or a module's address refers to variables or locals, as OpenTofu allows. */
  usesValues: boolean;
  /** A hash of all in the file that such a reference could lead to. */
  values: string;
}

const digest = (value: unknown) =>
  sha256(JSON.stringify(value, (key, item) => (key === 'line' || key === 'form' ? undefined : item)));
const isValue = (expr: Expr) => expr.kind === 'reference' && /^(var|local)(\.|$)/.test(expr.name);

export function initInputsOf(root: Expr): InitInputs {
  const calls = blocksOf(root, 'module', 1).map(({ labels, body }) => ({
    labels,
    address: [...valuesOf(body, 'source'), ...valuesOf(body, 'version')],
  }));
  const evaluated = [...calls.flatMap(({ address }) => address), ...backendsOf(root).map(({ body }) => body)];
  return {
    blocks: [...valuesOf(root, 'terraform'), ...calls].map(digest),
    providers: [...new Set(providersOf(root))],
    usesValues: evaluated.some((expr) => contains(expr, isValue)),
    values: digest(['locals', 'variable', 'module'].map((type) => valuesOf(root, type))),
  };
}

function providersOf(root: Expr): string[] {
  const impliedBy = (body: Expr, type = '') => {
    const [provider] = valuesOf(body, 'provider');
    return provider ? firstName(provider) : (type.split('_')[0] ?? '');
  };
  const imports = valuesOf(root, 'import').flatMap((value) => (value.kind === 'tuple' ? value.items : [value]));
  const implied = [
    ...resourcesOf(root).map(({ labels, body }) => impliedBy(body, labels[0])),
    ...imports.map((body) => impliedBy(body, firstName(valuesOf(body, 'to')[0]))),
  ];
  return [
    // `terraform` is built in, and `module` starts the address of an import into a child module.
    ...implied.filter((name) => name !== 'terraform' && name !== 'module').map((name) => `uses ${name}`),
    ...blocksOf(root, 'provider', 1).map(({ labels }) => `configures ${labels[0]}`),
  ];
}

const firstName = (expr: Expr | undefined) =>
  /^[^.[]*/.exec(expr?.kind === 'other' ? expr.text : (nameOf(expr) ?? ''))?.[0] ?? '';

export function variablesOf(root: Expr): [string, VariableType][] {
  return blocksOf(root, 'variable', 1).map(({ labels, body }) => [labels[0] ?? '', typeOf(valuesOf(body, 'type')[0])]);
}

export function typeOf(type: Expr | undefined): VariableType {
  if (!type) return 'untyped';
  const name = nameOf(type)?.trim() ?? '';
  if (name === 'any') return 'any';
  return ['string', 'number', 'bool'].includes(name) ? 'primitive' : 'collection';
}

export const ephemeralOf = (root: Expr): [string, boolean][] => argumentByBlock(root, 'variable', 'ephemeral', isTrue);

/** Gives a local module's source with forward slashes. */
export function localSourceOf(expr: Expr): string | undefined {
  const source = literalOf(expr)?.replaceAll('\\', '/');
  return source && /^\.\.?(\/|$)/.test(source) ? source : undefined;
}
