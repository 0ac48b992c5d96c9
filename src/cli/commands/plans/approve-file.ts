// Sets `approvePlan` in a manifest file. The text is spliced, because printing a parsed document again reformats it.
import { readFileSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, isNode, isScalar, parseAllDocuments, type Range, type YAMLMap } from 'yaml';
import { keyOf, type ObjectName } from '../../../model/objects.ts';
import { UserError } from '../../../support/errors.ts';

const parse = (text: string) => [...parseAllDocuments(text, { merge: true, logLevel: 'error' })];

export function approveInFile(file: string, object: ObjectName, id: string): void {
  const bytes = readFileSync(file);
  const text = bytes.toString();
  if (!bytes.equals(Buffer.from(text))) throw new UserError(`${file} is not UTF-8 text.`);
  const documents = parse(text);
  const fault = documents.flatMap(({ errors }) => errors)[0];
  if (fault) throw new UserError(`${file}:${fault.linePos?.[0].line ?? 1}: invalid YAML.`);

  const [document, ...others] = documentsOf(documents, object);
  if (!document) throw new UserError(`${file} does not define the Terraform object ${keyOf(object)}.`);
  if (others.length) throw new UserError(`${file} defines ${keyOf(object)} more than once.`);

  const edited = isMap(document.contents) ? withApproval(text, document.contents, id) : undefined;
  // An anchor can carry the edit into other fields, so the result is read again before it is trusted.
  const wanted = documents.map((each) => {
    const value = each.toJS();
    return each === document ? { ...value, spec: { ...value.spec, approvePlan: id } } : value;
  });
  const read = (text: string) => parse(text).map((each) => (each.errors.length ? undefined : each.toJS()));
  if (edited === undefined || !isDeepStrictEqual(read(edited), wanted))
    throw new UserError(`${file} cannot be edited without changing more. Set spec.approvePlan to "${id}" by hand.`);
  writeFileSync(file, edited);
}

/** A manifest without a namespace gets one from whatever applies it, so it counts when no other names this one. */
function documentsOf<T extends Document>(documents: T[], { name, namespace }: ObjectName): T[] {
  const named = documents.filter(
    (document) =>
      document.get('kind') === 'Terraform' &&
      String(document.get('apiVersion')).startsWith('infra.contrib.fluxcd.io/') &&
      document.toJS().metadata?.name === name,
  );
  const within = (wanted?: string) => named.filter((each) => (each.toJS().metadata.namespace ?? undefined) === wanted);
  return within(namespace).length ? within(namespace) : within(undefined);
}

const fieldOf = (map: YAMLMap, name: string) => map.items.find(({ key }) => isScalar(key) && key.value === name);
const rangeOf = (node: unknown): Range | undefined => (isNode(node) && node.range) || undefined;

function withApproval(text: string, root: YAMLMap, id: string): string | undefined {
  const splice = (from: number, to: number, piece: string) => text.slice(0, from) + piece + text.slice(to);
  const spec = fieldOf(root, 'spec');
  const [key, body] = [rangeOf(spec?.key), rangeOf(spec?.value)];
  if (!isMap(spec?.value) || !key || !body) return undefined;

  const old = rangeOf(fieldOf(spec.value, 'approvePlan')?.value);
  if (old) {
    const [from, to] = old;
    const written = text.slice(from, to).trimEnd();
    const quote = /^["']/.exec(written)?.[0] ?? (spec.value.flow ? '"' : '');
    if (written) return splice(from, from + written.length, quote + id + quote);
    // An empty value has no width, and may touch the colon before it or the comment after it.
    const [before, after] = [text[from - 1] === ':' ? ' ' : '', text[from] === '#' ? ' ' : ''];
    return splice(from, from, before + id + after);
  }
  if (spec.value.flow)
    return splice(body[0] + 1, body[0] + 1, `"approvePlan": "${id}"${spec.value.items.length ? ', ' : ''}`);

  // The new line goes right under `spec:`, where it cannot come between a comment and its field.
  const next = text.indexOf('\n', key[1]) + 1;
  const indent = /^ */.exec(text.slice(text.lastIndexOf('\n', body[0]) + 1))?.[0];
  return splice(next, next, `${indent}approvePlan: ${id}${text[next - 2] === '\r' ? '\r\n' : '\n'}`);
}
