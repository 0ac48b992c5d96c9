// Escapes untrusted text for a comment, so that the forge does not read it as markup or commands.

/** Invisible, but it keeps the characters around it from forming a mention, a code fence or a tag. */
const zeroWidthSpace = '\u200b';

/** Applied inside code blocks too, because forges find mentions and commands by rules of their own. */
const neutralize = (text: string): string =>
  text
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '')
    .replace(/@(?=[\p{L}\p{N}_{<"])|\[(?=\/\/\])|`(?=`)|~(?=~)|<(?=[/!])|^(?=\/)/gmu, `$&${zeroWidthSpace}`);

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

/** The parts of a comment that Markdown itself has no syntax for. */
export interface Markup {
  /** A line that readers do not see. It has to be followed by `afterHidden`. */
  hidden(text: string): string;
  afterHidden: string;
  small(text: string): string;
  section(name: string, summary: string, content: string, isOpen: boolean): string;
}

export const html: Markup = {
  hidden: (text) => `<!-- ${text} -->`,
  afterHidden: '\n',
  small: (text) => `<sub>${text}</sub>`,
  section: (name, summary, content, isOpen) =>
    `<details${isOpen ? ' open' : ''}><summary><code>${name}</code>: ${summary}</summary>\n\n${content}\n\n</details>`,
};

/** For a forge that shows HTML as text. A link definition that nothing uses is not shown. */
export const plain: Markup = {
  hidden: (text) => `[//]: # (${text})`,
  afterHidden: '\n\n',
  small: (text) => text,
  section: (name, summary, content) => `#### ${code(name)}: ${summary}\n\n${content}`,
};

/** The first line of a comment of nigari's: the markup that it is in, and the words after "nigari". */
export function markerOf(body: string): { markup: Markup; words: string[] } | undefined {
  const [, inHtml, inPlain] = /^(?:<!-- nigari (.*) -->|\[\/\/\]: # \(nigari (.*)\))/.exec(body) ?? [];
  const words = (inHtml ?? inPlain)?.split(' ');
  return words && { markup: inHtml === undefined ? plain : html, words };
}
