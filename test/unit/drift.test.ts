import assert from 'node:assert/strict';
import { driftOf } from '../../src/model/drift';

describe('drift', () => {
  const TASK = 'Add the login form with validation in src/auth/form.ts. 实现登录表单';
  for (const [request, expected] of [
    ['continue', 'related'],
    ['继续', 'related'],
    ['Why does validation fail?', 'related'],
    ['Open src/auth/form.ts', 'related'],
    ['Make the form blue', 'related'],
    ['登录表单为什么报错', 'related'],
    ['By the way, upgrade the database', 'likely-unrelated'],
    ['另外，帮我写周报', 'likely-unrelated'],
    ['Upgrade the database', 'unclear'],
    ['Please add that and make this work', 'unclear'],
  ]) {
    it(`${request}: ${expected}`, () => assert.equal(driftOf(request, TASK).drift, expected));
  }
});
