import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { FIXTURE_NAMES, loadFixture, type FixtureName } from '../support/version-1-fixtures';
import { World } from '../support/world';

function createWorld(name: FixtureName) {
  const world = new World();
  loadFixture(world, name);
  return world;
}

/** The 12 lines of src/main.txt in `pending-in-place`, with a suffix on some of them. */
function formatMainFile(suffixes: Record<number, string>) {
  const lineNumbers = Array.from({ length: 12 }, (_, index) => index + 1);
  return lineNumbers.map((number) => `line ${number}${suffixes[number] ?? ''}\n`).join('');
}

function assertBothStepsCommitted(world: World, checkout = '.') {
  assert.equal(world.git(checkout, 'show', 'HEAD:src/main.txt'), 'original\nstep 1\n');
  assert.equal(world.git(checkout, 'show', 'HEAD:src/added.txt'), 'step 2\n');
}

describe('state stored in format version 1', () => {
  for (const name of FIXTURE_NAMES) {
    it(`${name}: loads with no placeholder left`, () => {
      const world = createWorld(name);
      assert.doesNotMatch(JSON.stringify([world.files(world.home), world.files()]), /\{\{\w+[:}]/);
      assert.match(world.ok('review', 'APP-001'), /src\/main\.txt/);
    });
  }

  it("pending-in-place: accepts both tasks without the user's edits, then runs the ready task", () => {
    const world = createWorld('pending-in-place');
    assert.equal(fs.statSync(world.path('src/private.txt')).mode & 0o777, 0o600);
    world.ok('review', 'accept', 'APP-001', '--apply');
    assert.equal(world.git('.', 'show', 'HEAD:src/main.txt'), formatMainFile({ 1: ' first', 6: ' first' }));
    world.ok('review', 'accept', 'APP-002', '--apply');
    assert.equal(world.git('.', 'show', 'HEAD:src/main.txt'), formatMainFile({ 1: ' first second', 6: ' first' }));
    assert.equal(world.read('src/main.txt'), formatMainFile({ 1: ' first second', 6: ' first', 12: ' user' }));
    assert.deepEqual(
      world.git('.', 'ls-tree', '-r', '--format=%(objectmode) %(path)', 'HEAD', 'src').trim().split('\n'),
      ['100644 src/added.txt', '120000 src/link', '100644 src/main.txt', '100644 src/private.txt', '100755 src/run.sh'],
    );
    assert.equal(world.read('src/ignored.local'), 'ignored\n');
    assert.equal(world.git('.', 'diff', '--cached', '--name-only'), 'README.md\n');
    world.ok('run', 'APP-003');
    assert.equal(world.statusOf('APP-003'), 'completed');
  });

  it("pending-in-place: discards both tasks, and keeps the user's edits", () => {
    const world = createWorld('pending-in-place');
    for (const taskId of ['APP-002', 'APP-001']) world.ok('review', 'discard', taskId, '--apply');
    assert.deepEqual(fs.readdirSync(world.path('src')).sort(), ['deleted.txt', 'main.txt']);
    assert.equal(world.read('src/main.txt'), formatMainFile({ 12: ' user' }));
    assert.equal(world.git('.', 'diff', '--cached', '--name-only'), 'README.md\n');
  });

  it('blocked-stray: reverts the out-of-scope writes, then retries', () => {
    const world = createWorld('blocked-stray');
    assert.equal(world.statusOf('APP-001'), 'blocked');
    world.ok('review', 'undo-stray', 'APP-001', '--apply');
    assert.equal(world.read('project/app/notes.txt'), 'original\n');
    assert.equal(world.has('project/app/stray.txt'), false);
    assert.equal(world.read('project/app/src/main.txt'), 'original\nstep 1\n');
    world.ok('task', 'retry', 'APP-001', '--apply');
    world.ok('run', 'APP-001');
    world.ok('review', 'discard', 'APP-001', '--apply');
    assert.equal(world.read('project/app/src/main.txt'), 'original\n');
  });

  it('paused: resumes at step 2 after an answer', () => {
    const world = createWorld('paused');
    world.ok('answer', 'APP-001', 'added.txt', '--apply');
    world.ok('resume');
    world.ok('review', 'accept', 'APP-001', '--apply');
    assertBothStepsCommitted(world);
  });

  it("interrupted: resumes at step 2, and counts the interrupted turn's file as the task's", () => {
    const world = createWorld('interrupted');
    world.ok('resume');
    world.ok('review', 'accept', 'APP-001', '--apply');
    assertBothStepsCommitted(world);
    assert.equal(world.git('.', 'show', 'HEAD:src/partial.txt'), 'partial\n');
  });

  it("pending-worktree: accepts the task with the user's file, and removes the worktree", () => {
    const world = createWorld('pending-worktree');
    assert.equal(world.read('src/main.txt'), 'original\n');
    world.ok('review', 'accept', 'APP-001', '--apply');
    assertBothStepsCommitted(world);
    assert.equal(world.git('.', 'show', 'HEAD:src/manual.txt'), 'added by the user\n');
    assert.equal(world.has(join(world.home, '.local/state/plan-manager/worktrees/0123456789abcdef')), false);
  });

  it("registered-worktree: accepts onto the worktree's branch", () => {
    const world = createWorld('registered-worktree');
    world.ok('review', 'accept', 'APP-001', '--apply');
    assertBothStepsCommitted(world, '.worktrees/app-001/api');
    assert.equal(world.git('.worktrees/app-001/api', 'branch', '--show-current'), 'task/app-001\n');
    assert.equal(world.read('services/api/src/main.txt'), 'original\n');
  });
});
