// Go's regular expressions, which take time in proportion to the text whatever the pattern.
import { RE2JS } from 're2js';
import { raise } from './fault.ts';
import { spend } from './limits.ts';

export type Regex = RE2JS;

export interface Match {
  start: number;
  end: number;
  groups: string[];
}

const patternLimit = 2000;

export function compile(pattern: string): Regex {
  if (pattern.length > patternLimit) raise(`a regular expression is longer than ${patternLimit} characters`);
  try {
    return RE2JS.compile(pattern);
  } catch {
    // The library's message quotes the pattern, which may come from a secret.
    return raise('the regular expression is not valid');
  }
}

/** A negative `most` finds all. As in Go, an empty match right after another does not count. */
export function findAll(regex: Regex, text: string, most = -1): Match[] {
  spend((regex.programSize() * (text.length + 1)) / 32);
  const matcher = regex.matcher(text);
  const matches: Match[] = [];
  while (matches.length !== most && matcher.find()) {
    const [start, end] = [matcher.start(), matcher.end()];
    spend(regex.groupCount() + 1 + (text.length - end) / 1024);
    if (start === end && matches.at(-1)?.end === start) continue;
    matches.push({
      start,
      end,
      groups: Array.from({ length: regex.groupCount() + 1 }, (_, group) => matcher.group(group) ?? ''),
    });
  }
  return matches;
}
