import { oneLine } from '../../formats/lines';
import { textOf, type Block, type Cell, type Panel } from './panel';

/** Escapes what Markdown would read as markup, and no more, so that the source stays readable in a terminal. */
export function escapeMarkdown(text: string): string {
  return oneLine(text)
    .replace(/[\\`*[\]<|~]|&(?=#?\w+;)|\$(?=\()|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
    .replace(/^[#>+=-]/, '\\$&')
    .replace(/^(\d+)([.)])(?=\s)/, '$1\\$2');
}

const inline = (cell: Cell): string => escapeMarkdown(textOf(cell));
const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;

function linesOf(block: Block): string[] {
  switch (block.kind) {
    case 'text':
      return block.text.split('\n').map(escapeMarkdown);
    case 'facts':
      return block.facts.map(([label, value]) => `- **${inline(label)}**: ${inline(value)}`);
    case 'list':
      return block.items.length === 0 ? [inline(block.empty)] : block.items.map((item) => `- ${inline(item)}`);
    case 'table':
      if (block.rows.length === 0) return [inline(block.empty)];
      return [
        row(block.columns.map(inline)),
        row(block.columns.map(() => '---')),
        ...block.rows.map((cells) => row(cells.map(inline))),
      ];
  }
}

export function panelAsMarkdown({ title, blocks }: Panel): string {
  const sections = blocks.map((block) =>
    [...(block.title ? [`## ${inline(block.title)}`, ''] : []), ...linesOf(block)].join('\n'),
  );
  return [`# ${inline(title)}`, ...sections].join('\n\n');
}
