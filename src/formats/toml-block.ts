/** Our MCP server's table in Codex's `config.toml`, between two marks. */
import { spliceLines, splitLines } from './lines';

const BEGIN = '# Begin Plan Manager. "plan-manager disconnect codex" removes this table.';
const END = '# End Plan Manager';
const TABLE = 'mcp_servers.plan-manager';

const isOurs = (name: string): boolean => `${name}.`.startsWith(`${TABLE}.`);
const bare = (name: string): string => name.replace(/["'\s]/g, '');

function tableOpenedBy(line: string): string | undefined {
  const name = /^\s*\[\[?([^[\]]+)\]\]?\s*(?:#.*)?$/.exec(line)?.[1];
  return name && bare(name);
}

export function hasBlock(text: string): boolean {
  return splitLines(text).includes(BEGIN);
}

/** The line, from 1, that would make our table a second definition. */
export function clashingLine(text: string): number | undefined {
  let table = '';
  for (const [at, line] of splitLines(text).entries()) {
    table = tableOpenedBy(line) ?? table;
    const key = /^([^#=]+)=/.exec(line)?.[1];
    const name = [table, key && bare(key)].filter(Boolean).join('.');
    if (isOurs(name) || (key && name === 'mcp_servers')) return at + 1;
  }
  return undefined;
}

export function addBlock(text: string, body: string[]): string {
  return spliceLines(text, splitLines(text).length, 0, [BEGIN, `[${TABLE}]`, ...body, END]);
}

/** Codex adds its own tables above a final comment, and so between our marks. Those stay. */
export function removeBlock(text: string): string {
  let isInside = false;
  const doomed = splitLines(text).flatMap((line, at) => {
    const table = tableOpenedBy(line);
    if (table) isInside = isOurs(table);
    if (line === END) isInside = false;
    return isInside || line === BEGIN || line === END ? [at] : [];
  });
  return hasBlock(text) ? doomed.reduceRight((rest, at) => spliceLines(rest, at, 1, []), text) : text;
}
