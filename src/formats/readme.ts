import { oneLine } from './lines';
import { scanMarkdown } from './markdown-lines';

const MAX_GOAL_LENGTH = 200;

/** The first sentence of a README's first real paragraph: past headings, badges, HTML, lists and code. */
export function openingSentenceOf(readme: string): string {
  const prose = scanMarkdown(readme.replace(/^\uFEFF?---\r?\n[^]*?\n---/, '').slice(0, 20_000))
    .lines.map(({ text }) => (/^\s*(#|<|\||[-*+] |\d+\. |\[.*\]:)/.test(text) ? '' : text.replace(/^\s*>\s?/, '')))
    .join('\n');
  const paragraph = prose
    .split(/\n\s*\n/)
    .filter((block) => !/\n\s*[=~-]{3,}\s*$/.test(block))
    .map((block) =>
      oneLine(
        block
          .replace(/!\[[^\]]*\]\([^)]*\)/g, '')
          .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
          .replace(/\*\*|`/g, ''),
      ),
    )
    .find((block) => /\p{L}/u.test(block) && !block.includes(' | '));
  return Array.from(/^.*?(?:[。！？]|[.!?](?=\s|$))/s.exec(paragraph ?? '')?.[0] ?? paragraph ?? '')
    .slice(0, MAX_GOAL_LENGTH)
    .join('');
}
