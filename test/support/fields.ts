/**
 * The fields of `actual` that `wanted` names, at any depth, to compare with `toEqual`. Unlike with `toMatchObject`,
 * a field that is wanted as undefined may be absent.
 */
export function fieldsOf(actual: unknown, wanted: unknown): unknown {
  if (!actual || !wanted || typeof actual !== 'object' || typeof wanted !== 'object') return actual;
  if (Array.isArray(actual)) return actual.map((item, index) => fieldsOf(item, Reflect.get(wanted, index)));
  return Object.fromEntries(
    Object.entries(wanted).map(([key, value]) => [key, fieldsOf(Reflect.get(actual, key), value)]),
  );
}
