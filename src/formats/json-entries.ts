/** Adds, replaces and removes one entry of a JSON text. Unlike the parser's own edits, these reformat no neighbour. */
import { createScanner, findNodeAtLocation, getNodeValue, parseTree, type JSONPath, type Node } from 'jsonc-parser';

/** One edit looks up many paths in one text. */
let lastParsed: { text: string; tree: Node | undefined } | undefined;

function nodeAt(text: string, path: JSONPath): Node | undefined {
  // A space in place of the byte order mark keeps the offsets.
  if (lastParsed?.text !== text)
    lastParsed = { text, tree: parseTree(text.replace(/^\uFEFF/, ' '), [], { allowTrailingComma: true }) };
  return lastParsed.tree && findNodeAtLocation(lastParsed.tree, path);
}

const LINE_TAIL = /^(,?)(?:[ \t]*(?:\/\/.*|\/\*.*?\*\/(?=[ \t]*[\r\n])))?/;

const endOf = (node: Node): number => node.offset + node.length;

export function valueAt(text: string, path: JSONPath): unknown {
  const node = nodeAt(text, path);
  return node && getNodeValue(node);
}

/** One level of indent, and what starts a line at the depth of `path`. */
function layoutAt(text: string, path: JSONPath): { unit: string; outer: string } {
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  return { unit, outer: (text.includes('\r\n') ? '\r\n' : '\n') + unit.repeat(path.length) };
}

export function replaceValue(text: string, path: JSONPath, value: unknown): string {
  const node = nodeAt(text, path);
  const { unit, outer } = layoutAt(text, path);
  const spelled = JSON.stringify(value, null, unit).replaceAll('\n', outer);
  return node ? text.slice(0, node.offset) + spelled + text.slice(endOf(node)) : text;
}

/** Of a key that is given twice, readers take the last, and a path leads to the first. This drops those on the path. */
export function withoutShadowed(text: string, path: string[]): string {
  const depth = path.findIndex((key, at) => {
    const members = nodeAt(text, path.slice(0, at))?.children ?? [];
    return members.filter(({ type, children }) => type === 'property' && children?.[0]?.value === key).length > 1;
  });
  return depth < 0 ? text : withoutShadowed(removeEntry(text, path.slice(0, depth + 1)), path);
}

/** Adds a last member to the object at `path`, or with no key a last item to the array there. */
export function addEntry(text: string, path: JSONPath, key: string | undefined, value: unknown): string {
  const container = nodeAt(text, path);
  if (!container) return text;
  const { unit, outer } = layoutAt(text, path);
  const name = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const entry = `\n${name}${JSON.stringify(value, null, unit)}`.replaceAll('\n', outer + unit);
  const last = container.children?.at(-1);
  const at = last ? endOf(last) : container.offset + 1;
  // A comment stays on the line that it is about, and a list whose last item has a comma goes on that way.
  const [passed = '', comma = ''] = LINE_TAIL.exec(text.slice(at)) ?? [];
  const closing = container.length === 2 ? outer : '';
  return (
    text.slice(0, at) + (last && !comma ? ',' : '') + passed + entry + comma + closing + text.slice(at + passed.length)
  );
}

export function removeEntry(text: string, path: JSONPath): string {
  const node = nodeAt(text, path);
  const entry = node?.parent?.type === 'property' ? node.parent : node;
  const container = entry?.parent;
  if (!entry || !container?.children) return text;
  const previous = container.children[container.children.indexOf(entry) - 1];
  const [head, tail] = [text.slice(0, entry.offset).trimEnd(), text.slice(endOf(entry))];
  if (!previous && head.length === container.offset + 1 && /^\s*[\]}]/.test(tail)) return head + tail.trimStart();
  const after = withoutComma(tail, 0);
  const before = previous && after === tail ? withoutComma(head, endOf(previous)) : head;
  // What follows must not end up inside a line comment.
  const needsBreak = /\/\/.*$/.test(before.slice(previous ? endOf(previous) : container.offset + 1));
  return before + (needsBreak && !/^[ \t]*[\r\n]/.test(after) ? layoutAt(text, []).outer : '') + after;
}

/** Drops the next token from `from` on, if it is a comma. */
function withoutComma(text: string, from: number): string {
  const scanner = createScanner(text, true);
  scanner.setPosition(from);
  scanner.scan();
  const at = scanner.getTokenOffset();
  return text[at] === ',' ? text.slice(0, at) + text.slice(at + 1) : text;
}
