// JSON values one after another, as `jq` prints them. YAML would need `---` between them.

/** Each value, with the number of lines before it. Nothing, unless the text is two or more objects or arrays. */
export function jsonValuesIn(text: string): { text: string; linesBefore: number }[] | undefined {
  const values: { text: string; linesBefore: number }[] = [];
  let [depth, lines, start, linesBefore, inString] = [0, 0, 0, 0, false];
  for (let at = 0; at < text.length; at += 1) {
    const char = text.charAt(at);
    if (char === '\n') lines += 1;
    if (inString) {
      if (char === '\\') at += 1;
      inString = char !== '"';
    } else if (char === '{' || char === '[') {
      if (!depth) [start, linesBefore] = [at, lines];
      depth += 1;
    } else if (!depth) {
      if (!/\s/.test(char)) return undefined;
    } else if (char === '}' || char === ']') {
      depth -= 1;
      if (!depth) values.push({ text: text.slice(start, at + 1), linesBefore });
    } else inString = char === '"';
  }
  return values.length > 1 && !depth ? values : undefined;
}
