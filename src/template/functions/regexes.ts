import { checkLength, joinTexts, spend, spendOnText } from '../limits.ts';
import { compile, findAll, type Match, type Regex } from '../regex.ts';
import { asInt, asText, type Value } from '../value.ts';
import { onText, type Table } from './table.ts';

const search = (pattern: Value, text: Value, most: number) => findAll(compile(asText(pattern)), asText(text), most);

export const regexes: Table = {
  fixed: {
    regexMatch: (pattern, text) => search(pattern, text, 1).length > 0,
    regexFind: (pattern, text) => search(pattern, text, 1)[0]?.groups[0] ?? '',
    regexFindAll: (pattern, text, most) => search(pattern, text, asInt(most)).map((match) => match.groups[0]),
    regexReplaceAll: (pattern, text, replacement) => {
      const regex = compile(asText(pattern));
      return replace(regex, asText(text), (match) => expand(asText(replacement), regex, match));
    },
    regexReplaceAllLiteral: (pattern, text, replacement) =>
      replace(compile(asText(pattern)), asText(text), () => asText(replacement)),
    regexSplit: (pattern, text, most) => split(asText(pattern), asText(text), asInt(most)),
    regexQuoteMeta: onText((text) => text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&')),
  },
};

function replace(regex: Regex, text: string, replacement: (match: Match) => string): string {
  const matches = findAll(regex, text);
  const parts = matches.map(
    (match, n) => text.slice(matches[n - 1]?.end, match.start) + spendOnText(replacement(match)),
  );
  return joinTexts([...parts, text.slice(matches.at(-1)?.end)]);
}

function expand(replacement: string, regex: Regex, { groups }: Match): string {
  let length = 0;
  return replacement.replace(/\$(?:\$|(\w+)|\{(\w+)\})/g, (_, bare?: string, braced?: string) => {
    const name = bare ?? braced;
    spend(groups.length);
    const text = name ? (groups[/^\d+$/.test(name) ? Number(name) : (regex.namedGroups()[name] ?? -1)] ?? '') : '$';
    length += text.length;
    checkLength(length);
    return text;
  });
}

function split(pattern: string, text: string, most: number): string[] {
  if (most === 0) return [];
  if (pattern && !text) return [''];
  const matches = search(pattern, text, most).filter((match) => match.end > 0);
  const cuts = most > 0 ? matches.slice(0, most - 1) : matches;
  const parts = cuts.map((match, n) => text.slice(cuts[n - 1]?.end, match.start));
  return (cuts.at(-1)?.start ?? 0) === text.length ? parts : [...parts, text.slice(cuts.at(-1)?.end)];
}
