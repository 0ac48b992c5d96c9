// Fits the parts of a comment or a summary into a number of bytes.
import { bytes } from './markdown.ts';

/** The first items that fit, each on a line of its own. */
export function takeFitting<T>(items: T[], room: number, textOf: (item: T) => string): T[] {
  let used = 0;
  return items.filter((item) => {
    used += bytes(textOf(item)) + 1;
    return used <= room;
  });
}

/**
 * Renders each item within its share of `room`, and returns the texts in the items' order. The shortest go first, so
 * that they are shown whole and the long ones share what is left. `used` is what an item takes from the room.
 */
export function shareRoom<T extends { text?: string }>(
  items: T[],
  room: number,
  render: (item: T, share: number) => { text: string; used: number },
): string[] {
  const texts = new Map<T, string>();
  let left = room;
  for (const item of items.toSorted((a, b) => (a.text?.length ?? 0) - (b.text?.length ?? 0))) {
    const { text, used } = render(item, Math.floor(left / (items.length - texts.size)));
    texts.set(item, text);
    left -= used;
  }
  return items.map((item) => texts.get(item) ?? '');
}
