// Patterns for addresses and attributes. `*` stands for any text, and all else for itself.

function fits(pattern: string, text: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  if (!rest.length) return text === first;
  const last = rest.pop() ?? '';
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const piece of rest) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

const step = /\["(?:[^"\\]|\\.)*"\]|\[\d+\]|\.?[^.[]+/gs;

/** A pattern covers all that is inside what it names, and every instance where it gives no key. */
export function covers(pattern: string, path: string): boolean {
  const steps = path.match(step) ?? [];
  return [steps, steps.filter((part) => !part.startsWith('['))].some((parts) => {
    let prefix = '';
    return parts.some((part) => {
      prefix += part;
      return fits(pattern, prefix);
    });
  });
}

/** The places in `pattern` that can be reached by reading `text` from any of the places `from`. */
function advance(pattern: string, from: Set<number>, text: string): Set<number> {
  // A set is iterated as it grows, which carries a place past several stars in a row.
  const pastStars = (places: Set<number>) => {
    for (const place of places) if (pattern[place] === '*') places.add(place + 1);
    return places;
  };
  let places = pastStars(new Set(from));
  for (let index = 0; index < text.length && places.size; index += 1) {
    const next = new Set<number>();
    for (const place of places) {
      if (pattern[place] === '*') next.add(place);
      else if (pattern[place] === text[index]) next.add(place + 1);
    }
    places = pastStars(next);
  }
  return places;
}

const keys = /\["(?:[^"\\]|\\.)*"\]|\[[^\]]*\]/gs;

/** Whether it ends in a kind of resource, such as `aws_db_instance.*`, and not in one resource or in a module. */
function namesType(pattern: string): boolean {
  const resource = pattern.replace(keys, '').replace(/^(module\.[^.]+(\.|$))*/, '');
  return resource !== '' && (resource.includes('*') || !resource.includes('.'));
}

/**
 * What `covers` does, and more, since for `protect` a missed match is worse than an extra one: each key may be given or
 * left out, and a kind of resource is matched in modules at any depth.
 */
export function protects(given: string, address: string): boolean {
  if (covers(given, address)) return true;
  const pattern = given.replaceAll('[*]', '');
  if (!pattern.split(/[*.[\]]/).every((word) => address.includes(word))) return false;
  const anyDepth = namesType(pattern);
  // A leading `*.` stands for any modules, and for none.
  let places = new Set(pattern.startsWith('*.') ? [0, 2] : [0]);
  /** The places at which each of the enclosing modules begins. */
  const modules = new Set(places);
  let next: 'type' | 'module' | 'name' = 'type';
  for (const part of address.match(step) ?? []) {
    if (part.startsWith('[')) places = new Set([...places, ...advance(pattern, places, part)]);
    else {
      const word = part.replace(/^\./, '');
      if (part !== word) places = advance(pattern, places, '.');
      if (next === 'type') for (const place of places) modules.add(place);
      places = advance(pattern, next === 'type' && word !== 'module' && anyDepth ? modules : places, word);
      next = next === 'module' ? 'type' : next === 'type' && word === 'module' ? 'module' : 'name';
    }
    if (places.has(pattern.length)) return true;
  }
  return false;
}
