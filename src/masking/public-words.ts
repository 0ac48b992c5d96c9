// The parts of a log line or message that come from the engine, from nigari or from the module's code. A secret such as
// the user name "terraform" may be spelled like one of them, and they are still no secret.
import type { Span } from './decodings.ts';

/** Whether the module's code spells this out: as a key, as a whole string, or as a reference such as `module.db`. */
export type InCode = (name: string) => boolean;

export const quoted = String.raw`"(?:[^"\\\n]|\\.)*"`;
const name = String.raw`[\p{L}_][\p{L}\p{N}_-]*`;
const key = String.raw`(?:\[(?:\d+|${quoted})\])?`;
const address = String.raw`(?:${name}${key}\.)+${name}${key}`;

const progress = [
  String.raw`(?:Creating|Destroying|Modifying|Reading|Refreshing state|Refreshing|Importing|Preparing import|Opening|Closing|Renewing|Still \w+)\.\.\.`,
  '(?:Creation|Destruction|Modifications|Read|Refresh|Import|Open|Opening|Close|Closing) (?:complete|errored)(?: after)?',
  String.raw`Provisioning (?:with '[\w-]+'\.\.\.|complete|errored)`,
  String.raw`(?:Drift detected \(\w+\)|Plan to \w+)`,
].join('|');

/** In these, only what is in quotes can be a value. */
const phrases = new RegExp(
  [
    String.raw`^${address}(?: \(deposed object \w+\))?: (?:${progress})`,
    String.raw`^${address}:? \((?:local-exec|remote-exec|file)\):(?: Executing:)?`,
    String.raw`^(?:Apply|Destroy) complete! Resources:(?: \d+ [a-z]+[,.])+`,
    String.raw`^(?:Acquiring|Releasing) state lock\. This may take a few moments`,
    String.raw`^Initializing (?:the backend|provider plugins|modules|HCP Terraform|Terraform Cloud)\.\.\.`,
    String.raw`^- (?:Finding(?: latest version of)?|Installing|Installed|Using(?: previously-installed)?|Reusing previous version of) [\w.-]+/[\w./-]+`,
    String.raw`^- terraform\.io/builtin/terraform is built in to \w+`,
    '^(?:Error|Warning):',
    String.raw`\((?:sensitive value|known after apply)\)`,
  ].join('|'),
  'gmu',
);

const references = new RegExp(String.raw`(?<![\p{L}\p{N}_-])${address}`, 'gu');
const steps = new RegExp(`(${name})${key}`, 'gu');
const commands = /\bnigari (?:state )?[a-z-]+ ([a-z\d](?:[a-z\d.-]*[a-z\d])?)/g;
const strings = new RegExp(quoted, 'g');
const instanceKeys = new RegExp(String.raw`\[(${quoted})\]`, 'g');

/** A match without what it has in quotes. */
function outsideQuotes(match: string, at: number): Span[] {
  const edges = [...match.matchAll(strings)].flatMap(({ 0: text, index }) => [index, index + text.length]);
  const all = [0, ...edges, match.length].map((edge) => at + edge);
  return all.flatMap((start, index): Span[] => (index % 2 ? [] : [[start, all[index + 1] ?? start]]));
}

/** Each pair of names in a reference that the code declares, such as `module.db` and `aws_db_instance.main`. */
function declaredIn(reference: string, at: number, inCode: InCode): Span[] {
  const names = [...reference.matchAll(steps)].map(({ 1: word = '', index }) => ({ word, start: at + index }));
  return names.flatMap(({ word, start }, index): Span[] => {
    const next = names[index + 1];
    if (next?.start !== start + word.length + 1) return [];
    if (inCode(`${word}.${next.word}`)) return [[start, next.start + next.word.length]];
    // Of a resource that is no longer in the code, the type may still be.
    return word === 'terraform_data' || inCode(`resource.${word}`) ? [[start, start + word.length]] : [];
  });
}

export function publicIn(line: string, inCode: InCode): Span[] {
  return [
    ...[...line.matchAll(phrases)].flatMap(({ 0: match, index }) => outsideQuotes(match, index)),
    ...[...line.matchAll(references)].flatMap(({ 0: match, index }) => declaredIn(match, index, inCode)),
    ...[...line.matchAll(commands)].flatMap(({ 0: match, 1: object = '', index }): Span[] =>
      inCode(object) ? [[index, index + match.length]] : [],
    ),
    ...[...line.matchAll(instanceKeys)].flatMap(({ 0: match, 1: text = '', index }): Span[] =>
      // A list in JSON looks the same, but follows no name.
      /[\p{L}\p{N}_]/u.test(line.charAt(index - 1)) && inCode(text.slice(1, -1)) ? [[index, index + match.length]] : [],
    ),
  ];
}
