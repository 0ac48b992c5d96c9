// Turns a file into documents, keeping the line of every field.
import {
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Document as ParsedDocument,
  parseAllDocuments,
  visit,
} from 'yaml';
import type { FieldPath } from '../model/schema/issues.ts';
import { parseJson, toJson } from '../support/json.ts';
import { jsonValuesIn } from './json-stream.ts';

export const yamlLimits = { bytes: 8 * 2 ** 20, depth: 64 };

/** A number without quotes whose digits are not kept, such as `0755` or `1.30`. */
export interface AlteredNumber {
  path: FieldPath;
  written: string;
  read: string;
}

/** How many of them a document reports. */
const alteredLimit = 1000;

export type Document =
  | { value: unknown; lineOf(path: FieldPath): number; altered: AlteredNumber[] }
  /** The message never quotes the file, which may hold secrets. */
  | { error: string; line: number };

const syntaxErrors: Record<string, string> = {
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  BAD_DQ_ESCAPE: 'a double-quoted text has an unknown escape',
  BAD_SCALAR_START: 'a value starts with a reserved character: put it in quotes',
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is wrong, or a value with ": " in it needs quotes',
  DUPLICATE_KEY: 'a key is set twice',
  MISSING_CHAR: 'a quote, colon, comma or space is missing',
  MULTILINE_IMPLICIT_KEY: 'a key lacks its colon',
  RESOURCE_EXHAUSTION: `it nests deeper than ${yamlLimits.depth} levels`,
  TAB_AS_INDENT: 'a tab is used for indentation',
  TAG_RESOLVE_FAILED: 'a value starts with "!": put it in quotes',
};

export function readDocuments(bytes: Uint8Array): Document[] {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return [{ error: 'not UTF-8 text: save the file as UTF-8', line: 1 }];
  }
  if (text.includes('\0')) return [{ error: 'holds NUL bytes: save the file as UTF-8 text', line: 1 }];
  return (jsonValuesIn(text) ?? [{ text, linesBefore: 0 }]).flatMap((part) => documentsIn(part.text, part.linesBefore));
}

function documentsIn(text: string, linesBefore: number): Document[] {
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0) => linesBefore + lineCounter.linePos(offset).line;
  const options = { lineCounter, intAsBigInt: true, merge: true, prettyErrors: false, logLevel: 'error' } as const;
  return parseAllDocuments(text, options).map((document): Document => {
    // An unknown tag is only a warning to the parser, which then drops part of the value.
    const [fault] = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
    const invalid = (why: string, offset?: number) => ({ error: `invalid YAML: ${why}`, line: lineAt(offset) });
    if (fault) return invalid(syntaxErrors[fault.code] ?? fault.code.toLowerCase().replaceAll('_', ' '), fault.pos[0]);
    const start = document.contents?.range[0];
    const altered: AlteredNumber[] = [];
    const refusal = normalize(document, altered);
    if (refusal) return invalid(refusal, start);
    try {
      return { value: document.toJS(), altered, lineOf: (path) => lineAt(offsetOf(document.contents, path) ?? start) };
    } catch {
      return invalid('an alias (*name) has no anchor, or aliases expand too far', start);
    }
  });
}

/** Gives numbers the form that JSON parsing does, and returns why the document cannot be used, if it cannot. */
function normalize(document: ParsedDocument, altered: AlteredNumber[]): string | undefined {
  let refusal: string | undefined;
  visit(document, (key, node, path) => {
    // A level of a map is two nodes: the map and the pair.
    if (path.length > yamlLimits.depth * 2) refusal = syntaxErrors.RESOURCE_EXHAUSTION;
    if (isAlias(node) && path.some((parent) => isNode(parent) && 'anchor' in parent && parent.anchor === node.source)) {
      refusal = 'an alias refers to its own parent';
    }
    const isNumber = isScalar(node) && (typeof node.value === 'bigint' || typeof node.value === 'number');
    if (isScalar(node) && key !== 'key') {
      if (typeof node.value === 'bigint') node.value = parseJson(String(node.value));
      else if (typeof node.value === 'number') {
        if (/^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/.test(node.source ?? ''))
          node.value = parseJson(node.source ?? '');
        else if (!Number.isFinite(node.value)) refusal = 'a number is not finite';
      }
    }
    if (isNumber && altered.length < alteredLimit) {
      const written = node.source ?? '';
      // A short Git hash such as 1234e56 is a number too, though its JSON text would be the same.
      const read = /^-?[\d.]+e\d/i.test(written)
        ? String(Number(written))
        : key === 'key'
          ? String(node.value)
          : toJson(node.value);
      // `.5` and `-0` lose nothing.
      if (written.replace(/^(-?)\./, '$10.').replace(/^-0$/, '0') !== read)
        altered.push({ path: pathOf([...path, node]), written, read });
    }
    return refusal ? visit.BREAK : undefined;
  });
  return refusal;
}

const pathOf = (nodes: readonly unknown[]): FieldPath =>
  nodes.flatMap((node, depth): FieldPath => {
    if (isPair(node)) return [String(isScalar(node.key) ? node.key.value : node.key)];
    return isSeq(node) ? [node.items.indexOf(nodes[depth + 1])] : [];
  });

/** Where the deepest existing field of the path starts. */
function offsetOf(node: unknown, [step, ...rest]: FieldPath): number | undefined {
  if (step === undefined) return undefined;
  if (isSeq(node)) {
    const item = node.items[Number(step)];
    return offsetOf(item, rest) ?? (isNode(item) ? item.range?.[0] : undefined);
  }
  const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
  return pair && (offsetOf(pair.value, rest) ?? (isScalar(pair.key) ? pair.key.range?.[0] : undefined));
}
