import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { messagesInSource } from '../../scripts/messages.mjs';

const read = (file: string): Record<string, string> => JSON.parse(readFileSync(file, 'utf8'));
const fixedParts = (text: string) => (text.match(/\{\d\}|\(command:.*?\)/g) ?? []).sort();

describe('the Chinese translation', () => {
  const sources = {
    'l10n/bundle.l10n.zh-cn.json': () => Object.fromEntries(messagesInSource().map((message) => [message, message])),
    'package.nls.zh-cn.json': () => read('package.nls.json'),
  };
  for (const [file, source] of Object.entries(sources)) {
    it(`has every text in ${file}, and no other, with the same placeholders`, () => {
      const shapeOf = (texts: Record<string, string>) =>
        Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, fixedParts(text)]));
      assert.deepEqual(shapeOf(read(file)), shapeOf(source()));
    });
  }
});
