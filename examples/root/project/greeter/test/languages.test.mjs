import assert from 'node:assert/strict';
import { test } from 'node:test';
import { greet } from '../src/greet.mjs';

test('greets in Spanish and Chinese', () => {
  assert.equal(greet('Mundo', 'es'), '¡Hola, Mundo!');
  assert.equal(greet('世界', 'zh'), '你好，世界！');
});

test('refuses a language that it does not know', () => {
  assert.throws(() => greet('World', 'xx'), /xx/);
});
