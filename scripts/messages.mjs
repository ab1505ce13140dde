/** Lists the texts that `t()` translates. Run by itself, it prints what the Chinese bundle lacks or no longer needs. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';

export function messagesInSource() {
  const messages = new Set();
  const visit = (node) => {
    if (ts.isCallExpression(node) && node.expression.getText() === 't') {
      if (!ts.isStringLiteral(node.arguments[0])) throw new Error(`t() needs a literal: ${node.getText()}`);
      messages.add(node.arguments[0].text);
    }
    ts.forEachChild(node, visit);
  };
  for (const file of readdirSync('src', { recursive: true })
    .filter((name) => /\.tsx?$/.test(name))
    .sort()) {
    visit(ts.createSourceFile(file, readFileSync(join('src', file), 'utf8'), ts.ScriptTarget.Latest, true));
  }
  return [...messages];
}

if (process.argv[1]?.endsWith('messages.mjs')) {
  const bundle = JSON.parse(readFileSync('l10n/bundle.l10n.zh-cn.json', 'utf8'));
  const messages = messagesInSource();
  const missing = messages.filter((message) => !Object.hasOwn(bundle, message));
  const unused = Object.keys(bundle).filter((message) => !messages.includes(message));
  console.log(JSON.stringify({ missing, unused }, null, 2));
}
