// Finds a module's `terraform_remote_state` data sources, and has their readers use local values instead.

import type { Parser } from 'web-tree-sitter';
import { type CodeFile, edited, isJson } from './files.ts';
import { inJson, jsonMentions, labelsInJson } from './json.ts';
import { outlineOf, type Reference, toLocal } from './outline.ts';

export const remoteState = 'terraform_remote_state';

export interface RemoteStateBlock {
  name: string;
  /** Its arguments as they were written, with those of override files. Absent if some are in JSON. */
  settings?: Record<string, string>;
  /** The outputs that the module reads. Absent if it may read any. */
  reads?: string[];
}

export const stateAddress = (name: string) => `data.${remoteState}.${name}`;
export const stateLocal = (name: string) => `nigari_state_${name}`;

const isConcerned = ({ text }: CodeFile) => text.includes(remoteState);

const nameIn = ({ steps: [root, type, name] }: Reference) =>
  root?.name === 'data' && type?.name === remoteState ? name?.name : undefined;

/** `files` are in the order of their precedence. */
export function remoteStatesIn(parser: Parser, files: CodeFile[]): RemoteStateBlock[] {
  const concerned = files.filter(isConcerned);
  const json = concerned.filter(isJson);
  const native = concerned.filter((file) => !isJson(file)).map((file) => ({ ...file, ...outlineOf(parser, file) }));

  const found = new Map<string, RemoteStateBlock['settings']>();
  for (const { type, labels, attributes } of native.flatMap(({ blocks }) => blocks)) {
    const [kind, name = ''] = labels;
    const own = attributes.map((attribute) => [attribute.name, attribute.expression]);
    if (type === 'data' && kind === remoteState) found.set(name, { ...found.get(name), ...Object.fromEntries(own) });
  }
  for (const [kind, name = ''] of json.flatMap((file) => labelsInJson(file, 'data', 2)))
    if (kind === remoteState) found.set(name, undefined);

  return [...found].map(([name, settings]) => {
    const read = native.flatMap(({ text, references }) =>
      references.filter((reference) => nameIn(reference) === name).map((reference) => outputIn(text, reference)),
    );
    const named = read.filter((output) => output !== undefined);
    const mayReadAny = named.length < read.length || json.some((file) => jsonMentions(file, stateAddress(name)));
    return { name, settings, reads: mayReadAny ? undefined : [...new Set(named)] };
  });
}

function outputIn(text: string, { steps }: Reference): string | undefined {
  const output = /(?:\[[^[\]]*\])?\.outputs(?:\.([\p{ID_Continue}-]+)|\["([\p{ID_Continue}-]+)"\])/uy;
  output.lastIndex = steps[2]?.end ?? 0;
  const [, attribute, key] = output.exec(text) ?? [];
  return attribute ?? key;
}

export function detachRemoteStates(parser: Parser, files: CodeFile[], names: string[]): CodeFile[] {
  return files.map((file) => {
    if (!isConcerned(file)) return file;
    if (isJson(file)) {
      const used = names.map(stateAddress).find((address) => jsonMentions(file, address));
      if (used) throw inJson(file, used);
      return file;
    }
    const edits = outlineOf(parser, file).references.flatMap((reference) => {
      const name = nameIn(reference);
      return name && names.includes(name) ? toLocal(file, reference, 3, stateLocal(name)) : [];
    });
    return edited(file, edits);
  });
}
