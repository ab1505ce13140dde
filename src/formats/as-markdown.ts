/** Someone's text, spelled so that it stays text where it is put. */
import { oneLine } from './lines';
import { maskCode } from './markdown-lines';
import { asPlanText } from './plan-edits';

export const asCell = (text: string): string => oneLine(text).replace(/[\\|<]/g, '\\$&');

export const asRow = (cells: string[]): string => `| ${cells.join(' | ')} |`;

/** It starts no list, quotation, table, rule or bold label. */
export function asParagraph(text: string): string {
  return asPlanText(text)
    .replace(/^(?=[-+>|=•]|[*_][\s*_[])/, '\\')
    .replace(/^(\d+)(?=[.)]\s)/, '$1\\');
}

/** A word in brackets would be a status, to us and to the layouts' scripts. */
export function asPhaseTitle(text: string): string {
  const line = asPlanText(text);
  const masked = maskCode(line);
  return line.replace(/(?<!\\)\[([^[\]\\]*)\](?!\()/g, (whole, inside: string, at: number) =>
    masked[at] === '[' ? `\\[${inside}\\]` : whole,
  );
}
