import { type Doubt, type Expr, limits, opaque, type Parsed, stringAt, tooDeep, unparsable } from './syntax.ts';

type ParseString = (text: string, line: number) => Parsed;

const asLiteral: ParseString = (text, line) => ({ root: stringAt(line, text) });

/** Unlike `JSON.parse`, keeps line numbers and repeated keys, which the engine reads as repeated blocks. */
export function parseJson(text: string, parseString = asLiteral): Parsed {
  try {
    JSON.parse(text);
  } catch (error) {
    const offset = Number(/position (\d+)/.exec(String(error))?.[1] ?? 0);
    return { root: opaque(1), fault: { line: text.slice(0, offset).split('\n').length, why: unparsable } };
  }
  let fault: Doubt | undefined;
  let line = 1;
  let items: Expr[] = [];
  const open: { outer: Expr[]; line: number }[] = [];
  for (const [token] of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[\n{}[\]]|[\w.+-]+/g)) {
    if (token === '\n') line += 1;
    else if (token === '{' || token === '[') {
      if (open.push({ outer: items, line }) > limits.nesting) return { root: opaque(1), fault: { line, why: tooDeep } };
      items = [];
    } else if (token === '}' || token === ']') {
      const start = open.pop() ?? { outer: [], line };
      start.outer.push(token === '}' ? objectOf(items, start.line) : { kind: 'tuple', items, line: start.line });
      items = start.outer;
    } else if (token.startsWith('"')) {
      const parsed = parseString(JSON.parse(token), line);
      fault ??= parsed.fault && { ...parsed.fault, line };
      items.push(parsed.root);
    } else items.push(opaque(line, token));
  }
  return { root: items[0] ?? opaque(1), fault };
}

function objectOf(keysAndValues: Expr[], line: number): Expr {
  const entries = keysAndValues.flatMap((key, index) => {
    const value = keysAndValues[index + 1];
    return index % 2 === 0 && value ? [{ key, value }] : [];
  });
  return { kind: 'object', entries, line };
}
