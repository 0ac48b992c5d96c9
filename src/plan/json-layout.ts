// Lays JSON text out with one value on each line. It works on the tokens, so that no digit and no repeated key is lost.

export interface JsonLine {
  /** Indented, and without the comma after it. */
  text: string;
  comma?: boolean;
  path: (string | number)[];
}

const deepest = 50;
const tokens = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[^\s"{}[\],:]+/g;

type Entry = { key: string | number; value: Value };
type Value = string | { brackets: '{}' | '[]'; entries: Entry[] };

function read(next: () => string, token: string, depth: number): Value {
  if (token.startsWith('"')) return JSON.stringify(JSON.parse(token));
  if (token !== '{' && token !== '[') return token;
  if (depth > deepest) throw new RangeError('The JSON is nested too deeply.');
  const brackets = token === '{' ? '{}' : '[]';
  const entries: Entry[] = [];
  for (let first = next(); first !== brackets[1]; first = next()) {
    const key: string | number = token === '{' ? JSON.parse(first) : entries.length;
    entries.push({ key, value: read(next, token === '{' ? next() : first, depth + 1) });
  }
  return { brackets, entries };
}

function parse(json: string): Value | undefined {
  if (!/^\s*[[{]/.test(json)) return undefined;
  try {
    JSON.parse(json);
    const found = json.matchAll(tokens);
    const next = () => found.next().value?.[0] ?? '';
    return read(next, next(), 0);
  } catch {
    return undefined;
  }
}

const byKey = (a: Entry, b: Entry) => Number(a.key > b.key) - Number(a.key < b.key);

/** Nothing, unless the text is a JSON object or array. */
export function layOutJson(json: string, keys: 'sorted' | 'as written'): JsonLine[] | undefined {
  const lines: JsonLine[] = [];
  function write(value: Value, path: JsonLine['path'], comma: boolean): void {
    const [indent, name] = ['  '.repeat(path.length), path.at(-1)];
    const start = typeof name === 'string' ? `${indent}${JSON.stringify(name)}: ` : indent;
    if (typeof value === 'string' || !value.entries.length) {
      lines.push({ text: start + (typeof value === 'string' ? value : value.brackets), comma, path });
      return;
    }
    const entries = keys === 'sorted' ? value.entries.toSorted(byKey) : value.entries;
    lines.push({ text: start + value.brackets[0], path });
    for (const [index, entry] of entries.entries())
      write(entry.value, [...path, entry.key], index < entries.length - 1);
    lines.push({ text: indent + value.brackets[1], comma, path });
  }
  const root = parse(json);
  if (root === undefined) return undefined;
  write(root, [], false);
  return lines;
}
