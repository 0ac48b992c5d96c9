// Puts other people's text into a comment so that it stays text.

/** It shows as nothing, and keeps its neighbours from forming a mention, a fence or a tag. */
const gap = '\u200b';

/** A forge finds mentions and commands with rules of its own, so being inside a code block is not relied on. */
const inert = (text: string): string =>
  text
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '')
    .replace(/@(?=[\p{L}\p{N}_])|`(?=`)|~(?=~)|<(?=[/!])|^(?=\/)/gmu, `$&${gap}`);

export const block = (text: string): string => `\`\`\`text\n${inert(text).trimEnd()}\n\`\`\``;

/** It may stand in a table's cell. */
export const code = (text: string): string =>
  `\`${inert(text).replace(/\s+/g, ' ').replaceAll('`', "'").replaceAll('|', '¦')}\``;

export const bytes = (text: string): number => Buffer.byteLength(text);

/** A block of at most this size. The end of a plan has its totals, so the middle is what goes. */
export function cutBlock(text: string, limit: number): { text: string; cut: boolean } {
  const whole = text.length <= limit && block(text);
  if (whole && bytes(whole) <= limit) return { text: whole, cut: false };
  const total = /^Plan: .*$/m.exec(text)?.[0].slice(0, 200) ?? '';
  for (let length = limit; ; length = Math.floor(length * 0.9)) {
    const start = text.slice(0, length).replace(/\n[^\n]{0,300}$|[\ud800-\udbff]$/, '');
    const short = block(`${start}\n\n[…]\n\n${total}`);
    if (bytes(short) <= limit || !length) return { text: short, cut: true };
  }
}

export const markerStart = '<!-- nigari ';
