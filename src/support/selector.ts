// Label selectors, as Kubernetes writes them.

export type Selector = (labels?: Record<string, string>) => boolean;

const key = String.raw`[A-Za-z0-9][\w./-]*`;
const presence = new RegExp(String.raw`^(!?)\s*(${key})$`);
const equality = new RegExp(String.raw`^(${key})\s*(!=|==?)\s*([\w.-]*)$`);
const membership = new RegExp(String.raw`^(${key})\s+(notin|in)\s*\(([\w\s.,-]*)\)$`);
const longest = 4000;

function requirement(text: string): Selector | undefined {
  const valueIn = (labels: Record<string, string> = {}, name = '') =>
    Object.hasOwn(labels, name) ? labels[name] : undefined;
  const [, absent, bare] = presence.exec(text) ?? [];
  if (bare) return (labels) => (valueIn(labels, bare) === undefined) === Boolean(absent);
  const [, name, operator, list = ''] = equality.exec(text) ?? membership.exec(text) ?? [];
  const values: unknown[] = list.split(',').map((value) => value.trim());
  return name
    ? (labels) => values.includes(valueIn(labels, name)) !== (operator === '!=' || operator === 'notin')
    : undefined;
}

/** Nothing, if the text is no selector. An empty one selects everything. */
export function parseSelector(text: string): Selector | undefined {
  if (text.length > longest) return undefined;
  const all = text.trim() ? text.split(/,(?![^(]*\))/).map((part) => requirement(part.trim())) : [];
  return all.every((each) => each !== undefined) ? (labels) => all.every((each) => each(labels)) : undefined;
}
