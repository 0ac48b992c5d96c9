import { LRUCache } from 'lru-cache';
import type { Parser } from 'web-tree-sitter';
import type { VariableType } from '../model/inputs/module.ts';
import { sha256 } from '../support/hash.ts';
import { backendsOf, guessBackend } from './backend.ts';
import { ephemeralOf, type InitInputs, initInputsOf, localSourceOf, variablesOf } from './declarations.ts';
import { type Marks, marksOf } from './marks.ts';
import { findHints, type Hint } from './paths/hints.ts';
import { findProgram } from './paths/programs.ts';
import { findReads, type Reads } from './paths/reads.ts';
import { remoteOutputsIn } from './remote-state.ts';
import { parseHcl, parseTemplate } from './syntax/hcl.ts';
import { parseJson } from './syntax/json.ts';
import {
  blocksOf,
  type Doubt,
  type Expr,
  limits,
  literalOf,
  opaque,
  type Parsed,
  stringAt,
  unparsable,
  valuesOf,
} from './syntax/syntax.ts';

export type Format = 'config' | 'config-json' | 'values' | 'values-json' | 'template';

export const configFormat = (path: string): Format => (path.endsWith('.json') ? 'config-json' : 'config');
export const valuesFormat = (path: string): Format => (path.endsWith('.json') ? 'values-json' : 'values');

/** What a file's content says, wherever the file lies. */
export interface FileFacts extends Reads {
  localCalls: { name: string; source: string; line: number }[];
  callsRemote?: boolean;
  /** It runs a program during the plan, or was not understood, so its hints may miss any path. */
  opaque?: boolean;
  unparsable?: boolean;
  hints: Hint[];
  backend?: string;
  /** It runs commands or works out absolute paths, and so may reach files that nothing here can name. */
  roams?: boolean;
  /** As in `ModuleFacts`. */
  remoteOutputs?: string[];
  variables: [string, VariableType][];
  /** The variables that set `ephemeral`, and whether to true. */
  ephemeral?: [string, boolean][];
  marks?: Marks;
  init: InitInputs;
}

// An entry weighs as much as its file, because V8 keeps the whole text alive for the strings cut from it.
const analysed = new LRUCache<string, FileFacts>({ maxSize: 64 * 2 ** 20 });
const entryBytes = 1024;
const weightOf = (content: Buffer) => Math.min(content.length, limits.fileBytes) + entryBytes;

export function analyseFile(parser: Parser, format: Format, content: Buffer): FileFacts {
  const hash = sha256(content);
  const key = `${format} ${hash}`;
  const known = analysed.get(key);
  if (known) return known;
  const facts = analyse(parser, format, content, hash);
  analysed.set(key, facts, { size: weightOf(content) });
  return facts;
}

/** Syntax trees are many times larger than facts, so only those of files that are evaluated are kept. */
const trees = new LRUCache<string, Parsed>({ maxSize: 8 * 2 ** 20 });

export function syntaxOf(parser: Parser, format: Format, content: Buffer): Parsed {
  const key = `${format} ${sha256(content)}`;
  const known = trees.get(key);
  if (known) return known;
  const parsed = parseContent(parser, format, content);
  trees.set(key, parsed, { size: weightOf(content) });
  return parsed;
}

/** Never cached, so the content may be a secret. */
export const parseContent = (parser: Parser, format: Format, content: Buffer): Parsed =>
  content.length > limits.fileBytes ? tooLarge : parse(parser, format, new TextDecoder().decode(content));

function analyse(parser: Parser, format: Format, content: Buffer, hash: string): FileFacts {
  const text = new TextDecoder().decode(content);
  const { root, fault } = content.length > limits.fileBytes ? tooLarge : parse(parser, format, text);
  const syntax = { unparsable: fault?.why === unparsable };
  if (format.startsWith('config'))
    return { ...configFacts({ root, fault }, hash, text, format === 'config-json'), ...syntax };
  const { reads, doubt } = findReads(root, false);
  const init = { blocks: [], providers: [], usesValues: false, values: hash };
  return {
    reads,
    doubt: fault ?? doubt,
    hints: findHints(root, false),
    localCalls: [],
    variables: [],
    init,
    ...syntax,
  };
}

/** Looks for paths in a variable's value, which is plain or JSON text. Never cached, since it may be a secret. */
export function analyseValue(value: string): Reads {
  if (!/\.\.|\\u002e/i.test(value)) return { reads: [] };
  if (value.length > limits.fileBytes) return { reads: [], doubt: tooLarge.fault };
  const { root, fault } = parseJson(value);
  return findReads(fault ? stringAt(1, value) : root, false);
}

const tooLarge: Parsed = {
  root: opaque(1),
  fault: { line: 1, why: `is larger than ${limits.fileBytes / 2 ** 20} MiB` },
};

function parse(parser: Parser, format: Format, text: string): Parsed {
  switch (format) {
    case 'config':
    case 'values':
      return parseHcl(parser, text);
    case 'config-json':
      return parseJson(text, (string, line) => parseTemplate(parser, string, line));
    case 'values-json':
      return parseJson(text);
    case 'template':
      return parseTemplate(parser, text);
  }
}

const roaming = /\b(provisioner|dirname|abspath|cwd)\b|\baction(\s+"|"\s*:)/;

function configFacts({ root, fault }: Parsed, hash: string, text: string, isJson: boolean): FileFacts {
  const localCalls: FileFacts['localCalls'] = [];
  const localSources = new Set<Expr>();
  const sources = new Set<Expr>();
  let computed: Doubt | undefined;
  for (const { labels, body } of blocksOf(root, 'module', 1)) {
    for (const expr of valuesOf(body, 'source')) {
      sources.add(expr);
      const source = localSourceOf(expr);
      if (literalOf(expr) === undefined)
        computed ??= { line: expr.line, why: 'calls a module whose source is computed' };
      else if (source) {
        localCalls.push({ name: labels[0] ?? '', source, line: expr.line });
        localSources.add(expr);
      }
    }
  }
  const { reads, doubt } = findReads(root, true, localSources);
  const program = findProgram(root);
  return {
    reads,
    doubt: fault ?? computed ?? program ?? doubt,
    opaque: Boolean(fault ?? computed ?? program),
    localCalls,
    callsRemote: sources.size > localSources.size,
    hints: findHints(root, true, sources),
    backend: backendsOf(root).at(-1)?.type || (fault && guessBackend(text, isJson)),
    roams: roaming.test(text),
    remoteOutputs: remoteOutputsIn(text),
    variables: variablesOf(root),
    ephemeral: ephemeralOf(root),
    marks: marksOf(root),
    // Anything may hide in the part that was not understood.
    init: fault ? { blocks: [hash], providers: [], usesValues: true, values: hash } : initInputsOf(root),
  };
}
