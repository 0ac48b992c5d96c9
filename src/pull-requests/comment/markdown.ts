// Escapes untrusted text for a comment, so that the forge does not read it as markup or commands.

/** Invisible, but it keeps the characters around it from forming a mention, a code fence or a tag. */
const zeroWidthSpace = '\u200b';

/** Applied inside code blocks too, because forges find mentions and commands by rules of their own. */
const neutralize = (text: string): string =>
  text
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '')
    .replace(/@(?=[\p{L}\p{N}_])|`(?=`)|~(?=~)|<(?=[/!])|^(?=\/)/gmu, `$&${zeroWidthSpace}`);

export const block = (text: string): string => `\`\`\`text\n${neutralize(text).trimEnd()}\n\`\`\``;

/** Inline code that is also safe in a table cell. */
export const code = (text: string): string =>
  `\`${neutralize(text).replace(/\s+/g, ' ').replaceAll('`', "'").replaceAll('|', '¦')}\``;

export const bytes = (text: string): number => Buffer.byteLength(text);

/** A code block of at most `limit` bytes. Of a plan that is too long, it keeps the start and the line of totals. */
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
